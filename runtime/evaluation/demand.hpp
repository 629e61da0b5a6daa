#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>

#include "planner/demand/binding_passing.hpp"
#include "planner/demand/magic_sets.hpp"
#include "planner/schedule.hpp"
#include "runtime/evaluation/scratch.hpp"

namespace warplog::runtime {

/// Derives as much of the deferred relations as their callers need. A call's answers are scratch relations, while a
/// relation that has been derived whole stays until the next run.
///
/// Members that return a bool say whether all converged. If not, the executor's evaluation says why.
class Demand {
 public:
  Demand(const planner::Schedule& schedule, Executor& executor, Scratch& scratch)
      : schedule_(schedule), executor_(executor), catalog_(executor.catalog), scratch_(scratch) {}

  /// Whether it is deferred, and has not been derived.
  [[nodiscard]] bool is_pending(RelationId relation) const;

  /// As the executor does, after answering their calls.
  bool derive(std::span<const planner::Stratum* const> strata, std::span<StratumReport> reports);
  /// Does nothing unless it is pending.
  bool derive_whole(RelationId relation);
  /// Turns each call to a relation that has its answers. The rule belongs to `own`.
  bool answer_calls(planner::Rule& rule, const planner::Stratum& own);
  /// Gives a pending relation's component the rows that a proof of this one needs, in their rounds. They must be
  /// dropped before anything else reads it.
  bool derive_support(RelationId relation, std::span<const Value> row);
  /// As `answer_calls`, for a caller that derives whole relations itself. Gives up at the first one that is needed, and
  /// returns it.
  std::optional<RelationId> try_answer_calls(std::span<planner::Rule> rules, const planner::Stratum& own);

 private:
  struct Spent {
    u32 calls = 0;
    double share = 0;
  };

  [[nodiscard]] bool is_complete(RelationId relation, const planner::Stratum& own) const;
  [[nodiscard]] planner::DeferredRelations pending() const;
  /// Those to push into the recursion, and about how many values they have in the whole relation.
  std::pair<planner::ColumnSet, double> choose_columns(RelationId relation, planner::ColumnSet bound);
  /// The rule's head names the callee, and has the terms of the call's bound columns.
  RelationId derive_seeds(planner::Rule asking, const SearchLimits& limits);
  [[nodiscard]] std::vector<planner::Prefix> ways_to_bind(const planner::Rule& rule, const planner::Site& site,
                                                          const planner::Stratum& own) const;
  std::optional<RelationId> answer(const planner::Rule& rule, const frontend::Atom& call,
                                   const planner::Prefix& prefix);
  std::optional<planner::DemandProgram> rewrite(RelationId relation, planner::ColumnSet columns, RelationId seeds,
                                                const planner::Tuning& tuning);
  bool derive_within_limits(const planner::DemandProgram& program);
  bool derive_one(const planner::Stratum& stratum);
  std::optional<planner::Stratum> lower_calling_rules(const planner::Stratum& stratum);
  void note(const std::string& line);

  const planner::Schedule& schedule_;
  Executor& executor_;
  Catalog& catalog_;
  Scratch& scratch_;
  std::map<const planner::Deferred*, Spent> spent_;
  std::set<const planner::Deferred*> under_way_;  ///< Their later strata read their earlier ones.
  StratumReport* report_ = nullptr;               ///< Of the outermost caller.
  std::optional<RelationId>* wanted_ = nullptr;   ///< Set during `try_answer_calls`.
};

/// Before a run, or after a proof.
void drop_rows(const planner::Deferred& deferred, const planner::Schedule& schedule, Catalog& catalog);

}  // namespace warplog::runtime
