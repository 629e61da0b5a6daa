#pragma once

#include <functional>
#include <set>
#include <span>

#include "planner/schedule.hpp"
#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// Puts stored results into a catalog. Only the program's own relations are stored, so that a later planner can read
/// them too. What the planner has added is derived from those.
class Restoration {
 public:
  Restoration(const planner::Schedule& schedule, Catalog& catalog) : schedule_(schedule), catalog_(catalog) {}

  /// Returns what holds the relation's rows or, for an equivalence relation, its labels or links.
  RelationId begin(RelationId relation, bool is_links, Seconds cost);
  /// These three give that its rows, in the order of their rounds.
  void create(RelationId id, std::vector<Range> ranges, u64 rows);
  void append(RelationId id, std::span<const Value> values, u64 count);
  void note_round(RelationId id, RoundMark mark);
  void set_history(RelationId id, const std::function<void(FactList&)>& fill);

  /// Returns false if that did not converge, or a relation is missing.
  bool complete(Executor& executor);

 private:
  [[nodiscard]] bool can_derive(const planner::Stratum& stratum) const;

  const planner::Schedule& schedule_;
  Catalog& catalog_;
  std::set<RelationId> restored_;
  std::set<RelationId> skipped_;
};

}  // namespace warplog::runtime
