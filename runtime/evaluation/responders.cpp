#include "runtime/evaluation/responders.hpp"

#include "planner/domain.hpp"
#include "runtime/evaluation/host_answers.hpp"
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
  void take(const std::vector<Answer>& answers) {
    backend_.upload(answers_.data(), answers.data(), answers_.view().bytes());
  }

  void answer(const frontend::Call& call) { take(answer_calls(context_, call, requests_)); }
  void answer(const planner::LatticeJoin& join) { take(join_lattice_values(context_, join, memo_, requests_)); }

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
    if (aggregation.op == frontend::Aggregator::User) return take(fold_with_functor(context_, aggregation, requests_));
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
