#pragma once

#include <map>
#include <span>
#include <vector>

#include "planner/demand/deferral.hpp"
#include "planner/rewrite/identifiers.hpp"
#include "planner/schema.hpp"

namespace warplog::planner {

/// A program as strata. It does not change once it is made.
struct Schedule {
  Schema schema;
  std::vector<Stratum> strata;  ///< Each reads only itself and those before it.
  DeferredRelations deferred;   ///< Their strata are not among those.
  /// For a relation that is kept in another form: what lists its rows in its one relation, if someone wants them.
  std::map<RelationId, Stratum> views;
  /// For an equivalence relation: one that has the number of its pairs as its only row.
  std::map<RelationId, RelationId> pair_counts;
};

/// With `has_only_outputs`, no proof is asked for. What no output depends on is left out, and rules may be replaced.
Schedule make_schedule(const frontend::Program& program, bool has_only_outputs, const Tuning& tuning,
                       std::span<const IdentifierClass> renumbered = {});

}  // namespace warplog::planner
