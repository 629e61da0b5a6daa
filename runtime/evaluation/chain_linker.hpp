#pragma once

#include <span>
#include <vector>

#include "planner/plan.hpp"
#include "relational/chain.hpp"
#include "runtime/evaluation/catalog.hpp"

namespace warplog::runtime {

struct LinkedChains {
  std::vector<relational::Chain> chains;
  /// For a step that opens a level of a chain, its number plus one. Empty if there are none.
  std::vector<u32> of_step;
};

/// Finds the rules that are chains under the present layouts, and works out their constants.
LinkedChains link_chains(const planner::Tables& tables, Catalog& catalog, std::span<const TableStore> filters);

}  // namespace warplog::runtime
