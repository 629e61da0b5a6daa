#include "runtime/evaluation/execution/responders.hpp"

#include "planner/domain.hpp"
#include "runtime/evaluation/execution/host_answers.hpp"
#include "runtime/evaluation/storage/sorted_rows.hpp"

namespace warplog::runtime {
namespace {

using relational::Answer;
using relational::RowsView;

/// `work` fills the answers from the requests, both in the host's memory.
template <class Work>
void on_host(Catalog& catalog, const Memo& memo, bool uses_records, const Work& work) {
  const RowsView requests = memo.unanswered();
  const u64 count = requests.words.rows();
  const HostReservation reservation(
      catalog, count * ((requests.arity() + 1) * sizeof(Value) + sizeof(Answer) + sizeof(relational::RowRef)));
  std::vector<Value> values(count * requests.arity());
  catalog.backend().download(values.data(), requests.words.data(), requests.words.bytes());
  if (uses_records) catalog.export_records();
  std::vector<Answer> answers(count);
  std::vector<relational::RowRef> order;
  if (count > catalog.storage().tuning.calls_for_one_thread) {
    // The true ranges let the sort pack several columns into one key.
    std::vector<Range> ranges(requests.arity());
    for (std::size_t at = 0; at < values.size(); at += ranges.size())
      for (std::size_t column = 0; column < ranges.size(); ++column)
        ranges[column] = ranges[column].hull({values[at + column], values[at + column]});
    order = sort_rows(catalog.backend(), requests, ranges, std::vector(ranges.size(), frontend::Kind::Number),
                      catalog.ranks(), SymbolOrder::ByText)
                .to_host();
  }
  work(RequestBatch{values, count, order}, std::span(answers));
  catalog.backend().upload(memo.open_answers().data(), answers.data(), std::span(answers).size_bytes());
}

void assign_numbers(Executor& executor, RelationId id) {
  Catalog& catalog = executor.catalog;
  const Memo& memo = catalog.memo(id);
  const std::vector<frontend::Kind>& kinds = catalog.schema()[id].columns;
  const auto sorted = sort_rows(catalog.backend(), memo.unanswered(), std::vector(kinds.size(), Range::all()), kinds,
                                catalog.ranks(), SymbolOrder::ByOccurrence);
  catalog.backend().run(relational::CountOff{sorted.view(), memo.open_answers().data(), executor.host.next_number});
  executor.host.next_number += sorted.rows();
}

/// Returns whether it has answered.
bool aggregate(Executor& executor, const planner::Aggregation& aggregation, RelationId id, StratumReport& report,
               u64 most_rows) {
  Catalog& catalog = executor.catalog;
  Backend& backend = catalog.backend();
  const RowsView requests = catalog.memo(id).unanswered();
  backend.run(
      relational::NumberRequests{requests, catalog.list(aggregation.pending).append_blank(requests.words.rows())});

  StratumReport inner;
  const bool has_bindings = executor.derive(aggregation.stratum, inner, most_rows) && inner.has_finished;
  // The plan that asked is still where it was.
  executor.use(backend);
  report.launches += inner.launches;
  report.aggregate_plans[id] = std::move(inner.plan);
  if (has_bindings && aggregation.op == frontend::Aggregator::User) {
    HostAnswers host(catalog, executor.host, executor.watchdog);
    on_host(catalog, catalog.memo(id), true,
            [&](const auto& batch, auto answers) { host.fold(aggregation, batch, answers); });
  } else if (has_bindings) {
    fold_bindings(catalog, aggregation, catalog.memo(id).open_answers());
  }
  catalog.drop(aggregation.pending);
  catalog.drop(aggregation.bindings);
  return has_bindings;
}

}  // namespace

void fold_bindings(Catalog& catalog, const planner::Aggregation& aggregation, relational::VectorView<Answer> answers) {
  Backend& backend = catalog.backend();
  const std::vector<frontend::Kind>& kinds = catalog.schema()[aggregation.bindings].columns;
  relational::Bindings bindings{.value_column = static_cast<u32>(kinds.size() - 1),
                                .aggregator = aggregation.op,
                                .domain = planner::domain_of(aggregation.kind),
                                .answers = answers};
  if (catalog.rows(aggregation.bindings) > 0) {
    const StoredRelation& relation = catalog.relation(aggregation.bindings);
    bindings.rows = relation.rows();
    if (aggregation.kind == frontend::Kind::Symbol)
      bindings.symbol_keys = catalog.ranks().keys(SymbolOrder::ByText).view(backend);
    if (bindings.sums_floats()) {
      const auto sorted = sort_rows(backend, bindings.rows, relation.ranges(), kinds, catalog.ranks(),
                                    SymbolOrder::ByOccurrence, Records::Ignore);
      backend.run(relational::SumInOrder{bindings, sorted.view()});
    } else {
      backend.run(relational::FoldBindings{bindings});
    }
  }
  backend.run(relational::FinishAnswers{bindings});
}

bool answer_requests(Executor& executor, RelationId memo, StratumReport& report, u64 most_rows) {
  Catalog& catalog = executor.catalog;
  const planner::Responder& responder = *catalog.schema()[memo].responder;
  const u64 count = catalog.memo(memo).unanswered().words.rows();
  if (count == 0 || std::holds_alternative<planner::Folding>(responder)) return true;
  if (std::holds_alternative<planner::SharedValues>(responder)) {
    executor.peers()->answer_requests();
    return executor.ok();
  }
  if (const auto* aggregation = std::get_if<planner::Aggregation>(&responder)) {
    if (!aggregate(executor, *aggregation, memo, report, most_rows)) return false;
  } else if (std::holds_alternative<planner::Numbering>(responder)) {
    assign_numbers(executor, memo);
  } else {
    HostAnswers host(catalog, executor.host, executor.watchdog);
    on_host(catalog, catalog.memo(memo), host.uses_records(memo),
            [&](const auto& batch, auto answers) { host.answer(memo, batch, answers); });
  }
  // A call that was cut short must not be remembered as one with no answer.
  if (executor.ok() && !executor.watchdog.has_fired()) catalog.memo(memo).commit_answers(count);
  return executor.ok();
}

}  // namespace warplog::runtime
