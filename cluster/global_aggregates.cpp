#include "cluster/global_aggregates.hpp"

#include <algorithm>
#include <utility>

#include "planner/domain.hpp"
#include "planner/partition/reads.hpp"
#include "planner/rewrite/simplify.hpp"
#include "runtime/evaluation/execution/responders.hpp"

namespace warplog::cluster {
namespace {

using frontend::Aggregator;
using planner::Aggregation;
using planner::Rule;
using planner::Term;
using relational::Answer;

/// Not one whose body may raise an error, which it must do only if a binding asks.
const Aggregation* worth_spreading(RunContext& context, const planner::Request& request) {
  const planner::Schema& schema = context.catalog.schema();
  const auto* const aggregation = std::get_if<Aggregation>(schema[request.memo].responder.get());
  if (aggregation == nullptr || !request.arguments.empty() || aggregation->stratum.seed_rules.size() != 1)
    return nullptr;
  const bool reads_large = std::ranges::any_of(
      planner::reads_of({.requests = {request}}, schema),
      [&](const auto& read) { return context.statistics.rows(read.atom.relation) >= context.settings.split_rows; });
  return reads_large ? aggregation : nullptr;
}

/// Derives the bindings of the one request, whose position is 0.
planner::Stratum bindings_stratum(const Aggregation& aggregation, RelationId bindings) {
  Rule rule = aggregation.stratum.seed_rules.front();
  std::erase_if(rule.body.atoms, [&](const planner::Atom& atom) { return atom.relation == aggregation.pending; });
  rule.head.relation = bindings;
  rule.head.terms.front() = Term::of_constant(planner::Kind::Number, 0);
  return {.relations = {bindings}, .seed_rules = {planner::simplify(std::move(rule))}};
}

Answer fold(RunContext& context, Aggregation aggregation) {
  const bool is_extreme = aggregation.op == Aggregator::Min || aggregation.op == Aggregator::Max;
  const bool has_parts = is_extreme ? aggregation.kind != planner::Kind::Symbol
                                    : aggregation.op != Aggregator::Mean && aggregation.kind != planner::Kind::Float;
  const RelationId bindings = aggregation.bindings;
  // The others depend on the order of all their values.
  const std::optional<RelationId> part =
      has_parts ? context.directory.own_part_of(bindings) : context.directory.require(bindings, {});
  std::vector<Answer> own;
  if (has_parts ? part.has_value() : context.ranks.is_first()) {
    aggregation.bindings = part.value();
    context.executor.use(context.catalog.backend_of(aggregation.bindings));
    const auto answer = relational::Vector<Answer>::zeros(context.catalog.backend(), 1);
    runtime::fold_bindings(context.catalog, aggregation, answer.view());
    own = answer.to_host();
  }
  const auto key_of = [&](Value value) {
    return relational::extreme_key(aggregation.op == Aggregator::Min, planner::domain_of(aggregation.kind), value);
  };
  Answer whole{};
  for (const std::vector<Answer>& answers : context.ranks.all_gather(own)) {
    if (answers.empty() || answers.front().exists == 0) continue;
    const Value value = answers.front().value;
    if (whole.exists == 0 || (is_extreme && key_of(value) > key_of(whole.value))) {
      whole = answers.front();
    } else if (!is_extreme) {
      whole.value = static_cast<Value>(static_cast<u64>(whole.value) + static_cast<u64>(value));
    }
  }
  return whole;
}

}  // namespace

bool evaluate_global_aggregates(RunContext& context, planner::Stratum& stratum,
                                const std::function<bool(const planner::Stratum&)>& derive) {
  for (std::vector<Rule>* rules : {&stratum.seed_rules, &stratum.loop_rules})
    for (Rule& rule : *rules)
      for (planner::Request& request : std::exchange(rule.requests, {})) {
        const Aggregation* const found = worth_spreading(context, request);
        if (found == nullptr) {
          rule.requests.push_back(std::move(request));
          continue;
        }
        Aggregation aggregation = *found;
        aggregation.bindings = context.scratch.add(context.catalog.schema()[aggregation.bindings]);
        if (!derive(bindings_stratum(aggregation, aggregation.bindings))) return false;
        const Answer answer = fold(context, aggregation);
        context.directory.drop(aggregation.bindings);
        // As an answer does, it binds or tests the result's bits. Without one, no binding passes.
        const auto constant = [](Value value) { return Term::of_constant(planner::Kind::Number, value); };
        rule.body.computations.push_back({frontend::Operator::Divide,
                                          planner::Kind::Unsigned,
                                          request.result,
                                          {constant(answer.value), constant(answer.exists != 0 ? 1 : 0)}});
      }
  return true;
}

}  // namespace warplog::cluster
