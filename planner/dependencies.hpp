#pragma once

#include <set>

#include "planner/schema.hpp"

namespace warplog::planner {

/// What a stratum needs from outside itself.
struct Dependencies {
  std::set<RelationId> joined;
  std::set<RelationId> negated;
  std::set<RelationId> aggregated;  ///< Or read in another way than by its own lowered rules.
  std::set<RelationId> memos;
  bool uses_autoinc = false;  ///< Its numbers depend on all such strata before.
  bool is_monotone = true;    ///< Whether a row, once derived, stays whatever else is.

  /// The relations of all kinds.
  [[nodiscard]] std::set<RelationId> all() const;
};

/// Whether it calls `recursive_iteration_cnt()`.
bool asks_for_round(const frontend::Body& body);

/// Those of its lowered rules.
Dependencies direct_dependencies_of(const Stratum& stratum, const Schema& schema);
Dependencies dependencies_of(const Stratum& stratum, const Schema& schema);

}  // namespace warplog::planner
