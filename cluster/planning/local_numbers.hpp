#pragma once

#include "cluster/planning/placement.hpp"

namespace warplog::cluster {

/// A rank's bitmap would be as large as the whole relation's, as a hash scatters its keys over all their range. So in a
/// recursion, the rules that only join on their key work on its local numbers. Those come in blocks that are as long as
/// the balance allows, since neighbouring values tend to be joined with each other.
Placement with_local_numbers(Placement placement, const planner::Stratum& stratum, const PlacementContext& context);

}  // namespace warplog::cluster
