#pragma once

#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

/// Says after how much work a plan is made again, and during which of that work its bindings are counted.
class WorkBudget {
 public:
  WorkBudget(const planner::Plan& plan, Catalog& catalog);

  /// Of all the plan's launches together.
  [[nodiscard]] u64 batches() const { return batches_; }

  /// After planning again. `is_confirmed` if counts have just left the plan as it was. Returns whether to count.
  bool renew(const planner::Plan& plan, u64 effort, bool is_confirmed);

 private:
  [[nodiscard]] u64 batches_worth_counting() const;

  Catalog& catalog_;
  u64 batches_ = relational::kNoBudget;
};

}  // namespace warplog::runtime
