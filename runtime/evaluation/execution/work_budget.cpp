#include "runtime/evaluation/execution/work_budget.hpp"

namespace warplog::runtime {
namespace {

/// Planning again after this many times the work keeps its cost, and that of a poor plan, in proportion.
constexpr u64 kGrowth = 4;
/// Counting slows a launch, so it lasts for this fraction of the work so far.
constexpr u64 kCountedFraction = 4;
/// The tuning's budget is in batches of this size.
constexpr u64 kLanesOfBudget = 32;

}  // namespace

WorkBudget::WorkBudget(const planner::Plan& plan, Catalog& catalog) : catalog_(catalog) {
  const StorageContext& storage = catalog.storage();
  if (plan.has_choices()) {
    // The first budget grows with what planning costs, and with what the workers can do in that time.
    const u64 shares = plan.pipelines.size() + storage.workers / 32;
    batches_ = storage.tuning.work_budget * shares * kLanesOfBudget / catalog.backend().lanes() + 1;
  } else if (plan.has_long_joins()) {
    batches_ = batches_worth_counting();
  }
}

bool WorkBudget::renew(const planner::Plan& plan, u64 effort, bool is_confirmed) {
  const bool counts = !is_confirmed && plan.has_long_joins() && effort >= batches_worth_counting();
  batches_ = counts ? effort + effort / kCountedFraction + 1 : kGrowth * effort;
  return counts;
}

u64 WorkBudget::batches_worth_counting() const {
  const StorageContext& storage = catalog_.storage();
  const double batches = storage.tuning.work_worth_counting * storage.workers;
  return batches < static_cast<double>(relational::kNoBudget) ? static_cast<u64>(batches) : relational::kNoBudget;
}

}  // namespace warplog::runtime
