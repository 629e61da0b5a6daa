#pragma once

#include <vector>

#include "planner/stratum/pipeline.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

/// In a cyclic join several atoms bind the same variable, and under skew none of them is the right one to expand for
/// every binding. Then the variant gets a route for each, and a binding takes the one on which its run is shortest.
/// That bounds the work as a worst-case optimal join does. Otherwise the order is the only route.
std::vector<Route> routes_by_shortest_run(const Variant& variant, const JoinOrder& order, const Stratum& stratum,
                                          Statistics& statistics, const Tuning& tuning);

}  // namespace warplog::planner
