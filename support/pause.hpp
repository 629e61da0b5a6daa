#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace warplog {

/// Sleeps until the time has run out or a stop is requested. Returns whether the time ran out.
inline bool pause(std::chrono::duration<double> time, const std::stop_token& stop) {
  // A longer wait would overflow the clock.
  time = std::min<std::chrono::duration<double>>(time, std::chrono::years(100));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration_cast<std::chrono::nanoseconds>(time),
                                         [] { return false; });
  return !stop.stop_requested();
}

}  // namespace warplog
