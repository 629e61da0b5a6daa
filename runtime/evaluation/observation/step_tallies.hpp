#pragma once

#include <span>
#include <vector>

#include "planner/stratum/feedback.hpp"
#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/storage/upload_batch.hpp"

namespace warplog::runtime {

/// Where the workers of one launch count what each step of a plan does.
class StepTallies {
 public:
  StepTallies(UploadBatch& state, const planner::Plan& plan, u32 workers);

  /// Once the batch has been sent.
  [[nodiscard]] relational::TensorView<relational::StepCounters> view(const UploadBatch& state) const;
  /// Once it has been fetched. `totals` has a place for each step.
  void add_to(std::span<relational::StepCounters> totals, const UploadBatch& state) const;

 private:
  u32 columns_;
  UploadBatch::Item<relational::StepCounters> tallies_;
};

/// Of the totals of all the plan's steps, those of one rule.
std::span<const relational::StepCounters> totals_of_rule(const planner::Plan& plan, std::size_t rule,
                                                         std::span<const relational::StepCounters> totals);

/// A stage that ends the rule has the bindings that reached it.
planner::CountedRows count_rows(const planner::Plan& plan, std::size_t rule,
                                std::span<const relational::StepCounters> totals);

}  // namespace warplog::runtime
