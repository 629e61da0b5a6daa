#pragma once

#include "planner/schema.hpp"
#include "planner/stratum/statistics.hpp"

namespace warplog::planner {

/// Whether the stratum comes down to one rule that derives no row twice, as its head tells the whole binding.
bool derives_distinct_rows(const Stratum& stratum, const Schema& schema, Statistics& statistics);

}  // namespace warplog::planner
