#include "runtime/evaluation/evaluator.hpp"

#include <fmt/format.h>

#include "planner/strata.hpp"
#include "relational/errors.hpp"
#include "runtime/evaluation/catalog.hpp"
#include "runtime/evaluation/sorted_rows.hpp"
#include "runtime/evaluation/stratum_run.hpp"
#include "runtime/evaluation/symbol_ranks.hpp"

namespace warplog::runtime {

struct Evaluator::State {
  State(const frontend::Program& program, SymbolTable& symbol_table, Backend& device)
      : symbols(symbol_table),
        backend(device),
        schedule(planner::stratify(program)),
        catalog(schedule, device),
        ranks(symbol_table, device) {}

  SymbolTable& symbols;
  Backend& backend;
  planner::Schedule schedule;
  Catalog catalog;
  SymbolRanks ranks;
};

Evaluator::Evaluator(const frontend::Program& program, SymbolTable& symbols, Backend& backend)
    : state_(std::make_unique<State>(program, symbols, backend)) {
  for (RelationId id = 0; id < program.relations.size(); ++id)
    give(id, program.relations[id].facts, program.relations[id].fact_count);
}

Evaluator::~Evaluator() = default;

void Evaluator::give(RelationId relation, std::span<const Value> values, u64 count) {
  state_->catalog.give(relation, values, count);
}

Evaluation Evaluator::run(const EvaluationOptions& options) {
  Evaluation evaluation;
  const auto symbol_text = [&](Value symbol) { return state_->symbols.text(symbol); };
  RunContext context{state_->schedule, options, symbol_text, state_->catalog, state_->ranks, evaluation};
  state_->catalog.start_run(options.tuning);
  for (const planner::Stratum& stratum : state_->schedule.strata) {
    StratumReport report{stratum.relations};
    try {
      StratumRun(context, stratum, report).run();
    } catch (const relational::OutOfMemory& shortage) {
      evaluation.status = Evaluation::Status::MemoryLimit;
      evaluation.message = fmt::format("out of memory while deriving {}: {}",
                                       state_->schedule.relations[stratum.relations.front()].name, shortage.what());
    }
    if (stratum.has_own_rules) evaluation.strata.push_back(std::move(report));
    if (evaluation.status != Evaluation::Status::Converged) break;
  }
  evaluation.peak_bytes = state_->backend.pool().peak();
  return evaluation;
}

u64 Evaluator::size(RelationId relation) const { return state_->catalog.rows(relation); }

void Evaluator::read_sorted(RelationId relation, const RowSink& sink) {
  if (size(relation) == 0) return;
  read_sorted_rows(state_->backend, state_->catalog.relation(relation), state_->schedule.relations[relation].columns,
                   state_->ranks, sink);
}

}  // namespace warplog::runtime
