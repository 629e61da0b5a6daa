#pragma once

#include <span>
#include <vector>

#include "planner/stratum/plan.hpp"
#include "relational/loop.hpp"
#include "runtime/evaluation/observation/profiler.hpp"

namespace warplog::runtime {

/// Books what the launches of one plan count with the run's profiler.
class LaunchRecorder {
 public:
  /// The plan must outlive it.
  LaunchRecorder(Profiler& profiler, const planner::Schema& schema, const SymbolTable& symbols,
                 const planner::Plan& plan);

  /// `totals` are those of the launch's steps. Its time so far counts as launching.
  void record(std::span<const relational::StepCounters> totals, const relational::Control& control, Seconds time);

  /// These rows were counted as new, but have been dropped, to be derived again.
  void take_back(RelationId relation, u64 rows);

 private:
  void count(std::size_t rule, std::span<const relational::StepCounters> totals);
  [[nodiscard]] std::string subject_of(const relational::Receipt& receipt) const;

  Profiler& profiler_;
  const planner::Schema& schema_;
  const planner::Plan& plan_;
  std::vector<Profiler::Account*> accounts_;  ///< One for each pipeline.
};

}  // namespace warplog::runtime
