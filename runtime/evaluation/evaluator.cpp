#include "runtime/evaluation/evaluator.hpp"

#include <algorithm>
#include <utility>

#include "planner/strata.hpp"
#include "relational/errors.hpp"
#include "runtime/evaluation/catalog.hpp"
#include "runtime/evaluation/sorted_rows.hpp"
#include "runtime/evaluation/stratum_run.hpp"
#include "runtime/evaluation/symbol_ranks.hpp"

namespace warplog::runtime {

struct Evaluator::State {
  State(const frontend::Program& program, SymbolTable& symbols, RecordTable& record_table, HostFunctions& functions,
        Backend& device)
      : records(record_table),
        backend(device),
        schedule(planner::stratify(program)),
        catalog(schedule, device),
        ranks(symbols, device),
        context{schedule, symbols, functions, catalog, ranks} {}

  RecordTable& records;
  Backend& backend;
  planner::Schedule schedule;
  Catalog catalog;
  SymbolRanks ranks;
  std::optional<Watchdog> watchdog;  ///< Between runs, one that never fires.
  RunContext context;
};

Evaluator::Evaluator(const frontend::Program& program, SymbolTable& symbols, RecordTable& records,
                     HostFunctions& functions, Backend& backend)
    : state_(std::make_unique<State>(program, symbols, records, functions, backend)) {
  for (RelationId id = 0; id < program.relations.size(); ++id)
    give(id, program.relations[id].facts, program.relations[id].fact_count);
}

Evaluator::~Evaluator() = default;

void Evaluator::give(RelationId relation, std::span<const Value> values, u64 count) {
  state_->catalog.give(relation, values, count);
}

Evaluation Evaluator::run(const EvaluationOptions& options) {
  RunContext& context = state_->context;
  context.options = options;
  context.next_number = 0;
  context.ranks.start_run();
  Evaluation& evaluation = context.evaluation = {};
  context.watchdog = &state_->watchdog.emplace(state_->backend, options.stop, options.timeout);
  state_->catalog.start_run(options.tuning, state_->records);
  for (const planner::Stratum& stratum : state_->schedule.strata) {
    StratumReport report{stratum.declared};
    StratumRun(context, stratum, report).run();
    if (stratum.has_own_rules) evaluation.strata.push_back(std::move(report));
    if (evaluation.status != Evaluation::Status::Converged) break;
  }
  state_->watchdog.emplace(state_->backend, std::stop_token{}, std::nullopt);
  evaluation.peak_bytes = state_->backend.pool().peak();
  return evaluation;
}

u64 Evaluator::size(RelationId relation) const {
  const auto equivalence = state_->schedule.equivalences.find(relation);
  if (equivalence == state_->schedule.equivalences.end()) return state_->catalog.rows(relation);
  // The range of a relation of one row is that row.
  return static_cast<u64>(state_->catalog.ranges(equivalence->second.size).front().low);
}

void Evaluator::read_sorted(RelationId relation, const RowSink& sink) {
  if (size(relation) == 0) return;
  if (state_->catalog.rows(relation) == 0 || state_->catalog.is_growing(relation)) {
    StratumReport report;
    StratumRun(state_->context, state_->schedule.equivalences.at(relation).pairs, report).run();
    if (std::exchange(state_->context.evaluation.status, Evaluation::Status::Converged) !=
        Evaluation::Status::Converged)
      throw relational::OutOfMemory(state_->context.evaluation.message);
  }
  if (std::ranges::count(state_->schedule.relations[relation].columns, frontend::Kind::Record) > 0)
    state_->catalog.export_records(state_->records);
  read_sorted_rows(state_->backend, state_->catalog.relation(relation), state_->schedule.relations[relation].columns,
                   state_->ranks, sink);
}

}  // namespace warplog::runtime
