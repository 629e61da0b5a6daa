#include "cli/interruption.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>

#include "runtime/io/pending_change.hpp"

namespace warplog::cli {
namespace {

// A handler may post a semaphore but not request a stop or take a lock, so a thread does that for it.
sem_t wake_up;
std::atomic<bool> may_stop = false;
std::atomic<bool> wants_stop = false;
std::atomic<int> ending_signal = 0;
std::atomic<bool> pipe_closed = false;

void on_signal(int number) {
  if (number == SIGINT && may_stop.exchange(false)) {
    wants_stop = true;
  } else {
    ending_signal = number;
  }
  sem_post(&wake_up);
}

[[noreturn]] void end_by(int number) {
  runtime::PendingChange::undo_all();
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
  // The first process of a container is not ended by its own signals.
  constexpr int kShellsOffset = 128;
  _exit(kShellsOffset + number);
}

}  // namespace

Interruption::Interruption(CtrlC first) {
  runtime::PendingChange::start_recording();
  may_stop = first == CtrlC::Stops;
  wants_stop = false;
  sem_init(&wake_up, 0, 0);
  relay_ = std::thread([this] {
    for (bool is_last = false; !is_last;) {
      while (sem_wait(&wake_up) != 0) continue;
      is_last = is_over_;
      if (ending_signal != 0) end_by(ending_signal);
      if (wants_stop) source_.request_stop();
    }
  });
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (std::size_t at = 0; at < kSignals.size(); ++at) {
    sigaction(kSignals[at], nullptr, &previous_[at]);
    // What is ignored, as under nohup, must not end the process.
    const bool stops = kSignals[at] == SIGINT && first == CtrlC::Stops;
    if (stops || previous_[at].sa_handler != SIG_IGN) sigaction(kSignals[at], &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (std::size_t at = 0; at < kSignals.size(); ++at) sigaction(kSignals[at], &previous_[at], nullptr);
  is_over_ = true;
  sem_post(&wake_up);
  relay_.join();
  sem_destroy(&wake_up);
}

void survive_closed_pipes() {
  static_cast<void>(std::signal(SIGPIPE, [](int) { pipe_closed = true; }));
  // Likewise for a limit on the size of files.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

bool pipe_was_closed() { return pipe_closed; }

}  // namespace warplog::cli
