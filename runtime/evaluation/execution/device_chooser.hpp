#pragma once

#include <optional>

#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/evaluation.hpp"
#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

/// Decides, plan by plan and launch by launch, whether the CPU or the GPU does the work. A change takes place once it
/// would have saved what moving the relations costs, so a wrong guess costs at most about as much again.
class DeviceChooser {
 public:
  /// Without a source of a GPU, it leaves everything on the catalog's back end.
  DeviceChooser(Catalog& catalog, const std::optional<GpuSource>& gpu)
      : catalog_(catalog), source_(gpu), cpu_(catalog.backend()) {}

  [[nodiscard]] bool is_active() const { return source_.has_value() && !is_paused; }

  /// Where the plan had best start, by its estimates.
  [[nodiscard]] Backend& choose(const planner::Plan& plan);

  /// What a launch has done.
  struct Work {
    Seconds time{};
    u64 turns = 0;
    u64 batches = 0;
    bool has_rounds_left = false;
  };
  /// The state of the choice for one plan.
  struct Account {
    Seconds regret{};  ///< What the other back end would have saved.
    unsigned moves = 0;
    unsigned launches = 0;
  };

  /// How long the next launch may take before it is judged, or 0.
  [[nodiscard]] u64 nanoseconds_until_review(const Account& account) const;
  /// Where the plan had best go on.
  [[nodiscard]] Backend& review(const planner::Plan& plan, const Work& work, Account& account);

  bool is_paused = false;  ///< Memory decides, and not speed.

 private:
  [[nodiscard]] Backend* gpu() const { return is_active() ? source_->if_open() : nullptr; }
  [[nodiscard]] double cpu_threads() const;
  [[nodiscard]] Seconds cost_of_bringing(const planner::Plan& plan, const Backend& backend) const;
  /// After a launch on the CPU that the GPU was not open for.
  void open_if_missed(const planner::Plan& plan, const Work& work, Seconds on_gpu);

  Catalog& catalog_;
  const std::optional<GpuSource>& source_;
  Backend& cpu_;
  Seconds regret_without_gpu_{};
};

}  // namespace warplog::runtime
