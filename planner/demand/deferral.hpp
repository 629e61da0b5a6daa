// A deferred relation is derived only when a rule or a query calls it, and then only as far as that call's values need.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "planner/stratum.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

/// A component that a run does not derive.
struct Deferred {
  std::vector<RelationId> relations;
  std::vector<Stratum> strata;  ///< Derive it whole.
  /// The same meaning, for demand to be pushed into. None if it can only be derived whole.
  std::vector<frontend::Rule> rules;
  std::vector<frontend::Rule> written;  ///< Those that proofs name.
  std::optional<RelationId> steps;      ///< If it is a closure, which `rules` has made linear.
  std::set<RelationId> footprint;       ///< All that deriving it may read or write, also through others.
  bool is_forced = false;               ///< Its demand is never given up for the whole.

  [[nodiscard]] bool has(RelationId id) const { return std::ranges::count(relations, id) > 0; }
};

using DeferredRelations = std::map<RelationId, std::shared_ptr<const Deferred>>;

/// For each component, whether to defer it. Unless nothing but the outputs will be read, only `.demand` does.
std::vector<bool> choose_deferred(const frontend::Program& program, bool has_only_outputs, Forced demand);

}  // namespace warplog::planner
