#pragma once

#include <string>

#include "planner/print.hpp"
#include "runtime/evaluation/catalog.hpp"
#include "runtime/evaluation/evaluator.hpp"
#include "runtime/evaluation/launcher.hpp"
#include "runtime/evaluation/symbol_ranks.hpp"

namespace warplog::runtime {

/// What the strata of one run share.
struct RunContext {
  const planner::Schedule& schedule;
  const EvaluationOptions& options;
  planner::SymbolText symbol_text;
  Catalog& catalog;
  SymbolRanks& ranks;
  Evaluation& evaluation;
};

/// Takes one stratum to its fixpoint: launches its plans, and answers their receipts.
class StratumRun {
 public:
  StratumRun(RunContext& context, const planner::Stratum& stratum, StratumReport& report)
      : context_(context), catalog_(context.catalog), stratum_(stratum), report_(report) {}

  /// If it does not converge, the context's evaluation says why.
  void run();

 private:
  void create_relations(const planner::Plan& seeds);
  bool run_plan(planner::Plan plan, relational::Repetition repetition);
  bool conclude(const relational::Receipt& receipt, const planner::Plan& plan);
  bool widen_ranges();
  void describe(const planner::Plan& plan);

  RunContext& context_;
  Catalog& catalog_;
  const planner::Stratum& stratum_;
  StratumReport& report_;
};

}  // namespace warplog::runtime
