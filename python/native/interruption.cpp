// A signal handler may not request a stop, which runs callbacks and takes locks. So it wakes a thread that does, and
// that thread serves every call of the process.
#include "python/native/interruption.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <thread>

namespace warplog::python {
namespace {

class Relay {
 public:
  explicit Relay(pid_t process) : process_(process) {
    sem_init(&wake_, 0, 0);
    std::thread([this] { serve(); }).detach();
  }

  [[nodiscard]] pid_t process() const { return process_; }

  /// Forgets the signals so far.
  void rearm() {
    const std::lock_guard lock(mutex_);
    is_signalled_ = false;
    if (source_.stop_requested()) source_ = {};
  }

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

  void signal() {
    is_signalled_ = true;
    sem_post(&wake_);
  }

 private:
  [[noreturn]] void serve() {
    while (true) {
      sem_wait(&wake_);
      const std::lock_guard lock(mutex_);
      if (is_signalled_) source_.request_stop();
    }
  }

  pid_t process_;
  sem_t wake_{};
  std::atomic<bool> is_signalled_ = false;
  std::mutex mutex_;
  std::stop_source source_;
};

// Only the main thread writes these. The relay is never destroyed, as its thread never ends.
Relay* relay = nullptr;
struct sigaction python_action{};
bool is_listening = false;

bool is_function(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

void on_interrupt(int number, siginfo_t* details, void* context) {
  const int saved = errno;
  if ((python_action.sa_flags & SA_SIGINFO) != 0) {
    python_action.sa_sigaction(number, details, context);
  } else {
    python_action.sa_handler(number);
  }
  relay->signal();
  errno = saved;
}

}  // namespace

InterruptScope::InterruptScope() {
  const pid_t process = getpid();
  if (gettid() != process) return;
  // A forked child has no relay thread, so it needs a new one.
  if (relay == nullptr || relay->process() != process) relay = new Relay(process);
  // A listener may run another database, which then stops with the first.
  if (!is_listening) {
    sigaction(SIGINT, nullptr, &python_action);
    if (!is_function(python_action)) return;
    relay->rearm();
    struct sigaction action = python_action;
    action.sa_sigaction = on_interrupt;
    action.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &action, nullptr);
    is_listening = has_replaced_handler_ = true;
  }
  token_ = relay->token();
}

InterruptScope::~InterruptScope() {
  if (!has_replaced_handler_) return;
  struct sigaction latest{};
  sigaction(SIGINT, &python_action, &latest);
  // A functor or a listener may have set a handler of its own.
  if (latest.sa_sigaction != on_interrupt) sigaction(SIGINT, &latest, nullptr);
  is_listening = false;
}

}  // namespace warplog::python
