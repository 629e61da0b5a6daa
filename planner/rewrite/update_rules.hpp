// The rules that bring a stratum up to date after a change to what it reads, by deleting and rederiving.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "planner/schema.hpp"

namespace warplog::planner {

/// For each of some relations, another that stands in for it.
using Substitutes = std::map<RelationId, RelationId>;

/// The rows by which relations differ from what they were. Those of a memo are requests, each followed by its answer.
struct Differences {
  Substitutes gained;
  Substitutes lost;

  [[nodiscard]] bool has(RelationId id) const { return gained.contains(id) || lost.contains(id); }
};

// These two read the relations as they are now, and take a rule before or after lowering.

/// Between them, they have each binding that the rule has lost, and perhaps others. None if it would take too many.
std::optional<std::vector<Rule>> losing_variants(const Rule& rule, const Differences& differences);
/// They have only bindings that the rule has now, and each that it has gained.
std::vector<Rule> gaining_variants(const Rule& rule, const Differences& differences);

/// Derives into `overdeleted` each row that has lost a derivation. The stratum's relations must be as they were. None
/// if it would take too many rules.
std::optional<Stratum> overdeletion_stratum(const Stratum& stratum, const Differences& differences,
                                            const Substitutes& overdeleted);

/// Derives into `arriving` the rows that the stratum will lack once the `overdeleted` ones are gone, and that follow
/// from the rest in one step: by a gained binding, by a rule that `is_new`, or, for an overdeleted row, in any way.
Stratum arriving_stratum(const Stratum& stratum, const Differences& differences, const Substitutes& overdeleted,
                         const std::function<bool(const Rule&)>& is_new, const Substitutes& arriving);

/// The stratum itself, with the arriving rows as its seeds.
Stratum resuming_stratum(const Stratum& stratum, const Substitutes& arriving, const Schema& schema);

/// `to(x…) :- from(x…), !without(x…)`.
Stratum difference_stratum(RelationId from, std::optional<RelationId> without, RelationId to, const Schema& schema);

}  // namespace warplog::planner
