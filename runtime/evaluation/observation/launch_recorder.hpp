#pragma once

#include <span>
#include <vector>

#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/observation/profiler.hpp"
#include "runtime/evaluation/storage/upload_batch.hpp"

namespace warplog::runtime {

/// Gives the launches of one plan their tallies, and books what they count with the run's profiler.
class LaunchRecorder {
 public:
  /// The plan must outlive it.
  LaunchRecorder(Profiler& profiler, const planner::Schema& schema, const SymbolTable& symbols,
                 const planner::Plan& plan);

  void add_tallies(UploadBatch& state, u32 workers);
  /// Once the parcel has been sent.
  [[nodiscard]] relational::TensorView<relational::StepCounters> tallies(const UploadBatch& state) const;
  /// Once it has been fetched. The launch's time so far counts as launching.
  void record(const UploadBatch& state, const relational::Control& control, Seconds time);

  /// These rows were counted as new, but have been dropped, to be derived again.
  void take_back(RelationId relation, u64 rows);

 private:
  [[nodiscard]] std::span<const relational::StepCounters> of_rule(std::span<const relational::StepCounters> totals,
                                                                  std::size_t rule) const;
  void count(std::size_t rule, std::span<const relational::StepCounters> tallies);
  [[nodiscard]] std::string subject_of(const relational::Receipt& receipt) const;

  Profiler& profiler_;
  const planner::Schema& schema_;
  const planner::Plan& plan_;
  std::vector<Profiler::Account*> accounts_;  ///< One for each pipeline.
  u32 columns_;
  UploadBatch::Item<relational::StepCounters> tallies_;
};

}  // namespace warplog::runtime
