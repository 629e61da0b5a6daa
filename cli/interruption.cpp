#include "cli/interruption.hpp"

#include <semaphore.h>

#include <atomic>

namespace warplog::cli {
namespace {

// A handler may post a semaphore but not request a stop, so a thread does that for it.
sem_t wake_up;
std::atomic<bool> signalled = false;

void on_signal(int /*number*/) {
  signalled = true;
  sem_post(&wake_up);
}

}  // namespace

Interruption::Interruption() {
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

}  // namespace warplog::cli
