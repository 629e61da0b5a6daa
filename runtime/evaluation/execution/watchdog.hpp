#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "relational/backend.hpp"

namespace warplog::runtime {

/// For as long as it lives, interrupts a back end's launches once a stop is requested or the time is up.
class Watchdog {
 public:
  Watchdog(relational::Backend& backend, const std::stop_token& stop,
           std::optional<std::chrono::duration<double>> timeout);

  /// Launches go to this one from now on.
  void watch(relational::Backend& backend);

  [[nodiscard]] bool has_fired() const { return fired_; }
  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  void fire();
  void signal();

  std::mutex mutex_;
  relational::Backend* backend_;
  std::atomic<bool> fired_ = false;
  std::atomic<bool> timed_out_ = false;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  std::jthread timer_;
};

}  // namespace warplog::runtime
