#pragma once

#include <optional>
#include <set>

#include "planner/schedule.hpp"
#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// Derives every stratum from the given facts. If there are `outputs`, what they do not need is freed after its last
/// reader. If the run does not converge, the executor's evaluation says why.
void run_afresh(Executor& executor, const planner::Schedule& schedule,
                const std::optional<std::set<RelationId>>& outputs);

}  // namespace warplog::runtime
