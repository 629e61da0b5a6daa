#pragma once

#include <chrono>
#include <functional>

#include "warplog/options.hpp"

namespace warplog::cli {

/// Draws a long run's progress on standard error, if that is a terminal, and wipes it when it goes.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// For RunOptions::progress. Empty if there is nowhere to draw.
  [[nodiscard]] std::function<void(const Progress&)> listener();

 private:
  using Clock = std::chrono::steady_clock;

  void draw(const Progress& progress);

  Clock::time_point start_ = Clock::now();
  Clock::time_point measured_at_ = start_;
  Progress measured_;
  double rows_per_second_ = 0;
  bool is_drawn_ = false;
};

}  // namespace warplog::cli
