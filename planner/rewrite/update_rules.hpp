// The rules that bring a stratum up to date after a change to what it reads, by deleting and rederiving.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "planner/schema.hpp"

namespace warplog::planner {

/// For each of some relations, another that stands in for it.
using Substitutes = std::map<RelationId, RelationId>;

/// Derives into `overdeleted` each row that has a derivation from a `lost` row. The stratum's relations must be as they
/// were, and those that it reads as they are now. None if it would take too many rules.
std::optional<Stratum> overdeletion_stratum(const Stratum& stratum, const Substitutes& lost,
                                            const Substitutes& overdeleted);

/// Derives into `arriving` the rows that the stratum will lack once the `overdeleted` ones are gone, and that follow
/// from the rest in one step: from a `gained` row, by a rule that `is_new`, or, for a overdeleted row, in any way.
Stratum arriving_stratum(const Stratum& stratum, const Substitutes& gained, const Substitutes& overdeleted,
                         const std::function<bool(const Rule&)>& is_new, const Substitutes& arriving);

/// The stratum itself, with the arriving rows as its seeds.
Stratum resuming_stratum(const Stratum& stratum, const Substitutes& arriving, const Schema& schema);

/// `to(x…) :- from(x…), !without(x…)`.
Stratum difference_stratum(RelationId from, RelationId without, RelationId to, const Schema& schema);

}  // namespace warplog::planner
