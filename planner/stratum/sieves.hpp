#pragma once

#include "planner/stratum/pipeline.hpp"

namespace warplog::planner {

/// Points each expand that can be sieved (see relational/sieve.hpp) at the lookup that is likely to drop most matches.
void place_sieves(Pipeline& pipeline);

}  // namespace warplog::planner
