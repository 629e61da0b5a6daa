#pragma once

#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

/// Settles the contests of the plan's relations with several keys, by taking the rows of the delta one by one. The
/// passes of a launch give the same, but need one for each link of a chain of rivals. `tier_ends` is as in the loop.
void settle_contests(const planner::Plan& plan, Catalog& catalog, const Tensor<u64>& tier_ends);

}  // namespace warplog::runtime
