#pragma once

#include "runtime/evaluation/scratch.hpp"

namespace warplog::runtime {

/// Takes a stratum that iterates to the state in which nothing changes, and returns whether it got there. If not, the
/// executor's evaluation says why.
bool iterate(Executor& executor, Scratch& scratch, const planner::Stratum& component, StratumReport& report);

}  // namespace warplog::runtime
