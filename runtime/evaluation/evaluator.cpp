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

/// All that lives in one back end.
struct Evaluator::State {
  State(const planner::Schedule& schedule, const SymbolTable& symbols, RecordTable& record_table,
        HostFunctions& functions, Backend& device)
      : records(record_table),
        backend(device),
        catalog(schedule, device),
        ranks(symbols, device),
        context{schedule, symbols, functions, catalog, ranks} {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { backend.pool().charge(0); }  // NOLINT(bugprone-exception-escape): charging less cannot fail.

  RecordTable& records;
  Backend& backend;
  Catalog catalog;
  SymbolRanks ranks;
  RunContext context;
};

Evaluator::Evaluator(const frontend::Program& program, SymbolTable& symbols, RecordTable& records,
                     HostFunctions& functions, Backend& backend)
    : program_(program),
      identifiers_(planner::find_identifiers(program)),
      schedule_(planner::stratify(program)),
      state_(std::make_unique<State>(schedule_, symbols, records, functions, backend)) {
  for (RelationId id = 0; id < program.relations.size(); ++id)
    give(id, program.relations[id].facts, program.relations[id].fact_count);
}

Evaluator::~Evaluator() = default;

void Evaluator::give(RelationId relation, std::span<const Value> values, u64 count) {
  state_->context.charge_host_memory();
  state_->catalog.give(relation, values, count);
}

std::vector<u64> Evaluator::given_counts() const {
  std::vector<u64> counts(schedule_.first_given);
  for (RelationId id = 0; id < counts.size(); ++id) counts[id] = state_->catalog.rows(schedule_.given(id));
  return counts;
}

void Evaluator::take_back(std::span<const u64> counts) {
  for (RelationId id = 0; id < counts.size(); ++id)
    if (state_->catalog.rows(schedule_.given(id)) > counts[id])
      state_->catalog.list(schedule_.given(id)).truncate(counts[id]);
}

relational::Backend& Evaluator::backend() const { return state_->backend; }

void Evaluator::move_to(relational::Backend& backend) {
  auto moved =
      std::make_unique<State>(schedule_, state_->context.symbols, state_->records, state_->context.functions, backend);
  for (RelationId id = 0; id < schedule_.first_given; ++id) {
    if (state_->catalog.rows(schedule_.given(id)) == 0) continue;
    const auto words = state_->catalog.relation(schedule_.given(id)).rows().words;
    moved->catalog.give(id, {reinterpret_cast<const Value*>(words.data()), words.bytes() / sizeof(Value)},
                        words.rows());
  }
  state_ = std::move(moved);
}

void Evaluator::renumber_sparse_identifiers(const planner::Tuning& tuning) {
  std::vector<planner::IdentifierClass> sparse;
  for (const planner::IdentifierClass& identifiers : identifiers_)
    if (planner::is_sparse(identifiers, schedule_.first_given, state_->catalog, tuning)) sparse.push_back(identifiers);
  if (sparse == renumbered_) return;
  schedule_ = planner::stratify(program_, sparse);
  renumbered_ = std::move(sparse);
}

Evaluation Evaluator::run(const EvaluationOptions& options) {
  RunContext& context = state_->context;
  context.next_number = 0;
  context.ranks.start_run();
  const RunScope scope(context, options);
  Evaluation& evaluation = context.evaluation;
  renumber_sparse_identifiers(options.tuning);
  state_->catalog.start_run(options.tuning, state_->records);
  for (const planner::Stratum& stratum : schedule_.strata) {
    StratumReport report{stratum.declared};
    ++context.strata_begun;
    StratumRun(context, stratum, report).run();
    if (stratum.has_own_rules) evaluation.strata.push_back(std::move(report));
    if (evaluation.status != Status::Converged) break;
  }
  evaluation.peak_bytes = state_->backend.pool().peak();
  return evaluation;
}

u64 Evaluator::size(RelationId relation) const {
  const auto count = schedule_.pair_counts.find(relation);
  if (count == schedule_.pair_counts.end()) return state_->catalog.rows(relation);
  // The range of a relation of one row is that row.
  return static_cast<u64>(state_->catalog.ranges(count->second).front().low);
}

void Evaluator::read_sorted(RelationId relation, const RowSink& sink) {
  if (size(relation) == 0) return;
  if (const auto view = schedule_.views.find(relation); view != schedule_.views.end()) {
    relation = view->second.relations.front();
    state_->catalog.drop(relation);
    const RunScope scope(state_->context, {.tuning = state_->context.options.tuning});
    StratumReport report;
    StratumRun(state_->context, view->second, report).run();
    if (state_->context.evaluation.status != Status::Converged)
      throw relational::OutOfMemory(state_->context.evaluation.message);
  }
  if (std::ranges::count(schedule_.relations[relation].columns, frontend::Kind::Record) > 0)
    state_->catalog.export_records(state_->records);
  read_sorted_rows(state_->backend, state_->catalog.relation(relation), schedule_.relations[relation].columns,
                   state_->ranks, sink);
}

}  // namespace warplog::runtime
