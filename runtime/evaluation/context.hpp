#pragma once

#include "planner/strata.hpp"
#include "runtime/evaluation/catalog.hpp"
#include "runtime/evaluation/evaluator.hpp"
#include "runtime/evaluation/symbol_ranks.hpp"
#include "runtime/evaluation/watchdog.hpp"

namespace warplog::runtime {

/// What the strata of one run share.
struct RunContext {
  const planner::Schedule& schedule;
  const SymbolTable& symbols;
  HostFunctions& functions;
  Catalog& catalog;
  SymbolRanks& ranks;
  EvaluationOptions options;
  Evaluation evaluation;
  const Watchdog* watchdog = nullptr;  ///< During a run.
  u64 next_number = 0;                 ///< Of autoinc.
};

}  // namespace warplog::runtime
