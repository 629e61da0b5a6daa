#pragma once

#include "planner/stratum/pipeline.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

/// Once a variable has died, bindings that differed only in it are duplicates, and each would be expanded again.
/// Adds a Distinct stage where that is expected to pay.
void remove_duplicates_early(Pipeline& pipeline, const Stratum& stratum, Statistics& statistics, const Tuning& tuning);

}  // namespace warplog::planner
