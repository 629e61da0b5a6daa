#pragma once

#include "planner/plan.hpp"
#include "runtime/evaluation/context.hpp"

namespace warplog::runtime {

/// Takes one stratum to its fixpoint: launches its plans, and answers their receipts.
class StratumRun {
 public:
  StratumRun(RunContext& context, const planner::Stratum& stratum, StratumReport& report)
      : context_(context), catalog_(context.catalog), stratum_(stratum), report_(report) {}

  /// If it does not converge, the context's evaluation says why.
  void run();

 private:
  void evaluate();
  /// Says which relation grew the most, and by which rule.
  void give_up(Status status, const std::string& cause);
  void create_relations(const planner::Plan& seeds);
  bool run_plan(planner::Plan plan, relational::Repetition repetition);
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
};

}  // namespace warplog::runtime
