#pragma once

#include <functional>

#include "cluster/context.hpp"

namespace warplog::cluster {

/// An aggregate without outer variables has no key by which a large relation could be split. So its bindings are
/// derived beforehand, by `derive`, each rank folds its part, and the rule gets the result as a constant. All ranks
/// call it. Returns whether all converged.
bool evaluate_global_aggregates(RunContext& context, planner::Stratum& stratum,
                                const std::function<bool(const planner::Stratum&)>& derive);

}  // namespace warplog::cluster
