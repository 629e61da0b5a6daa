// The rules that bring a stratum up to date after a change to what it reads, by deleting and rederiving.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "planner/strata.hpp"

namespace warplog::planner {

/// What a stratum needs from earlier ones.
struct Needs {
  std::set<RelationId> joined;
  std::set<RelationId> judged;  ///< Negated or aggregated, so that a new row there can take one away here.
  bool counts = false;          ///< Whether it uses `autoinc`, whose numbers depend on all strata before.
  bool is_monotone = true;      ///< Whether a row, once derived, stays whatever else is.
};

Needs needs_of(const Stratum& stratum, const Schedule& schedule);

/// For each of some relations, another that stands in for it.
using StandIns = std::map<RelationId, RelationId>;

/// Derives into `doubted` each row that has a derivation from a `lost` row. The stratum's relations must be as they
/// were, and those that it reads as they are now. None if it would take too many rules.
std::optional<Stratum> doubting_stratum(const Stratum& stratum, const StandIns& lost, const StandIns& doubted);

/// Derives into `arriving` the rows that the stratum will lack once the `doubted` ones are gone, and that follow from
/// the rest in one step: from a `gained` row, by a rule that `is_new`, or, for a doubted row, in any way.
Stratum arriving_stratum(const Stratum& stratum, const StandIns& gained, const StandIns& doubted,
                         const std::function<bool(const Rule&)>& is_new, const StandIns& arriving);

/// The stratum itself, with the arriving rows as its seeds.
Stratum resuming_stratum(const Stratum& stratum, const StandIns& arriving, const Schedule& schedule);

/// `to(x…) :- from(x…), !without(x…)`.
Stratum difference_stratum(RelationId from, RelationId without, RelationId to, const Schedule& schedule);

}  // namespace warplog::planner
