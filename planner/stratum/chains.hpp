#pragma once

#include "planner/stratum/pipeline.hpp"

namespace warplog::planner {

/// Whether it has the shape of a chain (see relational/chain.hpp). A launch runs it as one if the layouts allow.
bool has_shape_of_chain(const Pipeline& pipeline);

}  // namespace warplog::planner
