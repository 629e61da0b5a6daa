#pragma once

#include <set>

#include "cluster/context.hpp"

namespace warplog::cluster {

/// The complete relations that the stratum reads.
[[nodiscard]] std::set<RelationId> inputs_of(const planner::Stratum& stratum, const planner::Schema& schema);

/// Without the rules that read an empty relation. The statistics must have counted its inputs.
[[nodiscard]] planner::Stratum without_idle_rules(planner::Stratum stratum, GlobalStatistics& statistics);

/// All ranks derive a stratum without obstacles together. What the statistics have of its relations is taken as a sign
/// of what is to come. Returns whether it converged on this rank. If not, the executor's evaluation says why.
bool derive_spread(RunContext& context, const planner::Stratum& stratum, runtime::StratumReport& report);

}  // namespace warplog::cluster
