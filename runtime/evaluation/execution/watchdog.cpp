#include "runtime/evaluation/execution/watchdog.hpp"

#include <utility>

#include "support/pause.hpp"

namespace warplog::runtime {

Watchdog::Watchdog(relational::Backend& backend, const std::stop_token& stop,
                   std::optional<std::chrono::duration<double>> timeout)
    : backend_(&backend) {
  signal();
  on_stop_.emplace(stop, [this] { fire(); });
  if (!timeout) return;
  timer_ = std::jthread([this, wait = *timeout](const std::stop_token& dismissed) {
    if (!pause(wait, dismissed)) return;
    timed_out_ = true;
    fire();
  });
}

void Watchdog::fire() {
  fired_ = true;
  signal();
}

void Watchdog::watch(relational::Backend& backend) {
  if (const std::scoped_lock lock(mutex_); std::exchange(backend_, &backend) == &backend) return;
  signal();
}

void Watchdog::signal() {
  const std::scoped_lock lock(mutex_);
  backend_->signals().interrupted.set(has_fired() ? 1 : 0);
}

}  // namespace warplog::runtime
