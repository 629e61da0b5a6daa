#pragma once

#include "planner/statistics.hpp"
#include "planner/strata.hpp"

namespace warplog::planner {

/// Whether the stratum comes down to one rule that derives no row twice, as its head tells the whole binding.
bool derives_distinct_rows(const Stratum& stratum, const Schedule& schedule, Statistics& statistics);

}  // namespace warplog::planner
