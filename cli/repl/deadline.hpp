#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <thread>

#include "support/pause.hpp"

namespace warplog::cli {

/// Passes a request to stop on, and makes one itself when the time is up.
class Deadline {
 public:
  Deadline(const std::stop_token& stop, std::optional<std::chrono::duration<double>> time)
      : stop_(stop), relay_(stop, Relay{source_}) {
    if (!time) return;
    timer_ = std::jthread([source = source_, time = *time](const std::stop_token& unneeded) mutable {
      if (pause(time, unneeded)) source.request_stop();
    });
  }

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  [[nodiscard]] bool has_passed() const { return source_.stop_requested() && !stop_.stop_requested(); }

 private:
  struct Relay {
    std::stop_source source;
    void operator()() { source.request_stop(); }
  };

  std::stop_token stop_;
  std::stop_source source_;
  std::stop_callback<Relay> relay_;
  std::jthread timer_;
};

}  // namespace warplog::cli
