#include "runtime/evaluation/responders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "planner/domain.hpp"
#include "relational/errors.hpp"
#include "runtime/evaluation/sorted_rows.hpp"
#include "runtime/evaluation/stratum_run.hpp"

namespace warplog::runtime {
namespace {

using relational::Answer;
using relational::RowsView;

class Responding {
 public:
  Responding(RunContext& context, RelationId memo, StratumReport& report)
      : context_(context),
        backend_(context.backend()),
        memo_(memo),
        report_(report),
        requests_(context.catalog.relation(memo).unanswered()),
        answers_(Vector<Answer>::zeros(backend_, requests_.words.rows())) {}

  bool run() {
    if (answers_.rows() == 0) return true;
    std::visit([&](const auto& responder) { answer(responder); }, context_.schedule.responders.at(memo_));
    if (!context_.is_going_well()) return false;
    // A call that was cut short must not be remembered as one with no answer.
    if (!context_.watchdog->has_fired()) context_.catalog.relation(memo_).add_answers(answers_.view());
    return true;
  }

 private:
  void answer(const frontend::Call& call) {
    const u32 arity = requests_.arity();
    const u64 working_bytes = answers_.rows() * ((arity + 1) * sizeof(Value) + sizeof(Answer));
    context_.charge_host_memory(working_bytes);
    std::vector<Value> values(answers_.rows() * arity);
    backend_.download(values.data(), requests_.words.data(), requests_.words.bytes());
    const auto arguments = [&](u64 request) { return std::span(values).subspan(request * arity, arity); };

    // Workers ask in any order, which should not show in the numbers of new symbols or in a functor's side effects.
    std::vector<u64> order(answers_.rows());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order,
                      [&](u64 a, u64 b) { return std::ranges::lexicographical_compare(arguments(a), arguments(b)); });
    std::vector<Answer> answers(order.size());
    Allowance allowance{[this] { return context_.watchdog->has_fired(); }};
    for (const u64 request : order) {
      if (context_.watchdog->has_fired()) break;
      context_.charge_host_memory(working_bytes + context_.functions.bytes_needed(call, arguments(request)));
      allowance.bytes = backend_.pool().available();
      if (const std::optional<Value> value = context_.functions.evaluate(call, arguments(request), allowance))
        answers[request] = {*value, 1};
      if (allowance.peak_bytes > allowance.bytes) {
        throw relational::OutOfMemory(
            fmt::format("no room to backtrack in the pattern {:?}", context_.symbols.text(arguments(request).front())));
      }
      if (allowance.peak_bytes > 0) context_.charge_host_memory(working_bytes + std::exchange(allowance.peak_bytes, 0));
    }
    context_.charge_host_memory();
    backend_.upload(answers_.data(), answers.data(), answers_.view().bytes());
  }

  void answer(const planner::Numbering& /*numbering*/) {
    const std::vector<frontend::Kind>& kinds = context_.schedule.relations[memo_].columns;
    const auto sorted = sort_rows(backend_, requests_, std::vector(kinds.size(), Range::all()), kinds, context_.ranks,
                                  SymbolOrder::ByOccurrence);
    backend_.run(relational::CountOff{sorted.view(), answers_.data(), context_.next_number});
    context_.next_number += answers_.rows();
  }

  void answer(const planner::Aggregation& aggregation) {
    Catalog& catalog = context_.catalog;
    const auto numbered = Tensor<Value>::uninitialised(backend_, answers_.rows(), requests_.arity() + 1);
    backend_.run(relational::NumberRequests{requests_, numbered.view()});
    catalog.list(aggregation.pending).append(numbered.view());

    StratumReport inner;
    StratumRun(context_, aggregation.stratum, inner).run();
    report_.launches += inner.launches;
    report_.aggregate_plans[memo_] = std::move(inner.plan);
    if (context_.is_going_well()) reduce(aggregation);
    catalog.drop(aggregation.pending);
    catalog.drop(aggregation.bindings);
  }

  void reduce(const planner::Aggregation& aggregation) {
    const std::vector<frontend::Kind>& kinds = context_.schedule.relations[aggregation.bindings].columns;
    relational::Bindings bindings{.value_column = static_cast<u32>(kinds.size() - 1),
                                  .aggregator = aggregation.op,
                                  .domain = planner::domain_of(aggregation.kind),
                                  .answers = answers_.view()};
    if (context_.catalog.rows(aggregation.bindings) > 0) {
      const Relation& relation = context_.catalog.relation(aggregation.bindings);
      bindings.rows = relation.rows();
      if (bindings.sums_floats()) {
        const auto sorted = sort_rows(backend_, bindings.rows, relation.ranges(), kinds, context_.ranks,
                                      SymbolOrder::ByOccurrence, Records::Ignore);
        backend_.run(relational::SumInOrder{bindings, sorted.view()});
      } else {
        backend_.run(relational::FoldBindings{bindings});
      }
    }
    backend_.run(relational::FinishAnswers{bindings});
  }

  RunContext& context_;
  Backend& backend_;
  RelationId memo_;
  StratumReport& report_;
  RowsView requests_;
  Vector<Answer> answers_;
};

}  // namespace

bool answer_requests(RunContext& context, RelationId memo, StratumReport& report) {
  return Responding(context, memo, report).run();
}

}  // namespace warplog::runtime
