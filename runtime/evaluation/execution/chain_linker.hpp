#pragma once

#include <span>
#include <vector>

#include "planner/stratum/plan.hpp"
#include "relational/chain.hpp"
#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

struct LinkedChains {
  std::vector<relational::Chain> chains;
  /// For a step that opens a level of a chain, its number plus one. Empty if there are none.
  std::vector<u32> of_step;
};

/// Works out the constants of the plan's chains, for those that the present layouts suit.
LinkedChains link_chains(const planner::Plan& plan, Catalog& catalog, std::span<const KeyTable> filters);

}  // namespace warplog::runtime
