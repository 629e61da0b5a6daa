#include "runtime/evaluation/watchdog.hpp"

#include "runtime/evaluation/pause.hpp"

namespace warplog::runtime {

Watchdog::Watchdog(relational::Backend& backend, const std::stop_token& stop,
                   std::optional<std::chrono::duration<double>> timeout)
    : backend_(backend) {
  backend.signals().interrupted.set(0);
  on_stop_.emplace(stop, [this] { fire(); });
  if (!timeout) return;
  timer_ = std::jthread([this, wait = *timeout](const std::stop_token& dismissed) {
    if (!pause(wait, dismissed)) return;
    timed_out_ = true;
    fire();
  });
}

bool Watchdog::cuts_short(std::chrono::duration<double> time, const std::function<void()>& work) {
  {
    const std::jthread timer([this, time](const std::stop_token& dismissed) {
      if (!pause(time, dismissed)) return;
      impatient_ = true;
      backend_.signals().interrupted.set(1);
    });
    work();
  }
  if (!impatient_.exchange(false)) return false;
  backend_.signals().interrupted.set(0);
  if (fired_) fire();
  return !fired_;
}

void Watchdog::fire() {
  fired_ = true;
  backend_.signals().interrupted.set(1);
}

}  // namespace warplog::runtime
