#pragma once

#include "planner/plan.hpp"
#include "runtime/evaluation/context.hpp"

namespace warplog::runtime {

/// Takes one stratum to its fixpoint: launches its plans, and answers their receipts.
class StratumRun {
 public:
  StratumRun(RunContext& context, const planner::Stratum& stratum, StratumReport& report)
      : context_(context), catalog_(context.catalog), stratum_(stratum), report_(report) {}

  /// Relations that the catalog has reopened keep their rows. If it does not converge, the context's evaluation says
  /// why.
  void run();

 private:
  void evaluate();
  /// Says which relation grew the most, and by which rule.
  void give_up(Status status, const std::string& cause);
  planner::Plan plan_seeds();
  planner::Plan plan_loop(const planner::Plan* incumbent = nullptr);
  void create_relations(const planner::Plan& seeds);
  void widen_reopened_relations();
  bool tell_watcher(u64 round);
  bool run_plan(planner::Plan plan, relational::Repetition repetition);
  bool has_enough();
  void show_progress();
  bool was_interrupted();
  bool conclude(const relational::Receipt& receipt, const planner::Plan& plan);
  bool answer(const planner::Plan& plan);
  bool widen_ranges();
  void describe(const planner::Plan& plan);

  RunContext& context_;
  Catalog& catalog_;
  const planner::Stratum& stratum_;
  StratumReport& report_;
  const planner::Rule* feeder_ = nullptr;
  std::map<RelationId, u64> rows_told_;  ///< Of the watched relations.
};

/// Tells the watcher that `relation` has gained the rows of `holder` from `first` on. False ends the run.
bool tell_rows(RunContext& context, RelationId relation, u64 round, RelationId holder, u64 first);

}  // namespace warplog::runtime
