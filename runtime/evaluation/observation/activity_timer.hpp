// What a run spends its time on, apart from rules.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <utility>

#include "runtime/evaluation/observation/trace_range.hpp"

namespace warplog::runtime {

enum class Activity : std::uint8_t {
  Placing,
  Planning,
  Growing,
  Launching,
  Indexing,
  Steering,
  Answering,
  Exchanging,
  Listening,
  Profiling,
  Unexplained,
};

inline constexpr std::array kActivityNames{"placing",  "planning",  "growing",    "launching", "indexing",
                                           "steering", "answering", "exchanging", "listening", "profiling"};

/// Gives each moment to one activity.
class ActivityTimer {
 public:
  /// Returns the activity that it interrupts.
  Activity turn_to(Activity next) {
    const Clock::time_point now = Clock::now();
    seconds(present_) += std::chrono::duration<double>(now - std::exchange(since_, now)).count();
    return std::exchange(present_, next);
  }

  double& seconds(Activity activity) { return seconds_[static_cast<std::size_t>(activity)]; }
  [[nodiscard]] double elapsed() const { return std::chrono::duration<double>(since_ - start_).count(); }

  /// All time so far has gone into getting to where the run takes place.
  void end_placing() {
    turn_to(Activity::Unexplained);
    seconds_ = {};
    seconds(Activity::Placing) = elapsed();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  Clock::time_point since_ = start_;
  Activity present_ = Activity::Unexplained;
  std::array<double, kActivityNames.size() + 1> seconds_{};
};

/// Its lifetime, less that of the scopes within it, goes to an activity, if there is a timer.
class ActivityScope {
 public:
  ActivityScope(ActivityTimer* timer, Activity activity)
      : range_(kActivityNames[static_cast<std::size_t>(activity)]),
        timer_(timer),
        interrupted_(timer == nullptr ? activity : timer->turn_to(activity)) {}
  ActivityScope(const ActivityScope&) = delete;
  ActivityScope& operator=(const ActivityScope&) = delete;
  ~ActivityScope() {
    if (timer_ != nullptr) timer_->turn_to(interrupted_);
  }

 private:
  TraceRange range_;
  ActivityTimer* timer_;
  Activity interrupted_;
};

}  // namespace warplog::runtime
