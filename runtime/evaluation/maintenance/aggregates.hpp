#pragma once

#include "runtime/evaluation/maintenance/changes.hpp"

namespace warplog::runtime {

/// Brings the answers in the memos of the stratum's aggregates up to date, and adds their differences to the changes.
/// Returns false if one cannot be followed, or that did not converge.
bool follow_aggregates(const planner::Stratum& stratum, Executor& executor, Scratch& scratch, Changes& changes);

}  // namespace warplog::runtime
