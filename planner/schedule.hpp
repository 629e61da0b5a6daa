#pragma once

#include <map>
#include <span>
#include <vector>

#include "planner/rewrite/identifiers.hpp"
#include "planner/schema.hpp"

namespace warplog::planner {

/// A program as strata. It does not change once it is made.
struct Schedule {
  Schema schema;
  std::vector<Stratum> strata;  ///< Each reads only itself and those before it.
  /// For a relation that is kept in another form: what lists its rows in its one relation, if someone wants them.
  std::map<RelationId, Stratum> views;
  /// For an equivalence relation: one that has the number of its pairs as its only row.
  std::map<RelationId, RelationId> pair_counts;
};

/// With `skips_unobserved`, what no output depends on is left out.
Schedule make_schedule(const frontend::Program& program, bool skips_unobserved, const Tuning& tuning,
                       std::span<const IdentifierClass> renumbered = {});

}  // namespace warplog::planner
