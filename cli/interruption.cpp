#include "cli/interruption.hpp"

#include <semaphore.h>

#include <atomic>

namespace warplog::cli {
namespace {

// A handler may post a semaphore but not request a stop, so a thread does that for it.
sem_t wake_up;
std::atomic<bool> signalled = false;
std::atomic<bool> pipe_closed = false;

void on_signal(int /*number*/) {
  signalled = true;
  sem_post(&wake_up);
}

}  // namespace

Interruption::Interruption() {
  signalled = false;
  sem_init(&wake_up, 0, 0);
  relay_ = std::thread([this] {
    while (sem_wait(&wake_up) != 0) continue;
    if (signalled) source_.request_stop();
  });
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, &previous_);
}

Interruption::~Interruption() {
  sigaction(SIGINT, &previous_, nullptr);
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
