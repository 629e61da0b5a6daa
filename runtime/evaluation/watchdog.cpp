#include "runtime/evaluation/watchdog.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace warplog::runtime {

Watchdog::Watchdog(relational::Backend& backend, const std::stop_token& stop,
                   std::optional<std::chrono::duration<double>> timeout)
    : backend_(backend) {
  backend.set_interrupted(false);
  on_stop_.emplace(stop, [this] { fire(); });
  if (!timeout) return;
  // A longer wait would overflow the clock.
  const auto wait = std::min<std::chrono::duration<double>>(*timeout, std::chrono::years(100));
  timer_ = std::jthread([this, wait](const std::stop_token& dismissed) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, dismissed, std::chrono::duration_cast<std::chrono::nanoseconds>(wait),
                                           [] { return false; });
    if (dismissed.stop_requested()) return;
    timed_out_ = true;
    fire();
  });
}

void Watchdog::fire() {
  fired_ = true;
  backend_.set_interrupted(true);
}

}  // namespace warplog::runtime
