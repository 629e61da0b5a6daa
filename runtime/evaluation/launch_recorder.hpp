#pragma once

#include <span>
#include <vector>

#include "planner/plan.hpp"
#include "runtime/evaluation/context.hpp"
#include "runtime/evaluation/parcel.hpp"

namespace warplog::runtime {

/// Gives the launches of one plan their tallies, and books what they count with the run's profiler.
class LaunchRecorder {
 public:
  /// The plan must outlive it.
  LaunchRecorder(RunContext& context, const planner::Plan& plan);

  void add_tallies(Parcel& state, u32 workers);
  /// Once the parcel has been sent.
  [[nodiscard]] relational::TensorView<relational::Tally> tallies(const Parcel& state) const;
  /// Once it has been fetched. The launch's time so far counts as launching.
  void record(const Parcel& state, const relational::Control& control, Seconds time);

  /// These rows were counted as new, but have been dropped, to be derived again.
  void take_back(RelationId relation, u64 rows);

 private:
  [[nodiscard]] std::span<const relational::Tally> of_rule(std::span<const relational::Tally> totals,
                                                           std::size_t rule) const;
  void count(std::size_t rule, std::span<const relational::Tally> tallies);
  [[nodiscard]] std::string subject_of(const relational::Receipt& receipt) const;

  Profiler& profiler_;
  const planner::Schedule& schedule_;
  const planner::Plan& plan_;
  std::vector<Profiler::Account*> accounts_;  ///< One for each pipeline.
  u32 columns_;
  Parcel::Item<relational::Tally> tallies_;
};

}  // namespace warplog::runtime
