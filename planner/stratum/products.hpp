// Where a recursion is dense, a rule that composes two binary relations runs on bit rows. See relational/product.hpp.
#pragma once

#include <vector>

#include "planner/stratum/pipeline.hpp"

namespace warplog::planner {

/// A product replaces the variant for the delta of its sparser atom, and stands before that for the denser one's.
void add_products(std::vector<Pipeline>& pipelines, Statistics& statistics, const Tuning& tuning);

}  // namespace warplog::planner
