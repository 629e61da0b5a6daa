#pragma once

#include "planner/stratum/pipeline.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

/// Where the rest of a body binds nothing that the head needs, lets each binding stop at its first match. So does a
/// `min` or a `max` that meets its values in order.
void stop_at_first_match(Pipeline& pipeline, const Tuning& tuning);

}  // namespace warplog::planner
