#include "cluster/global_aggregates.hpp"

#include <algorithm>
#include <utility>

#include "planner/domain.hpp"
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
const Aggregation* global_aggregation(const planner::Schema& schema, const planner::Request& request) {
  const auto* const aggregation = std::get_if<Aggregation>(schema[request.memo].responder.get());
  const bool is_global = aggregation != nullptr && request.arguments.empty();
  return is_global && aggregation->stratum.seed_rules.size() == 1 ? aggregation : nullptr;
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
        const Aggregation* const found = global_aggregation(context.catalog.schema(), request);
        if (found == nullptr) {
          rule.requests.push_back(std::move(request));
          continue;
        }
        Aggregation aggregation = *found;
        aggregation.bindings = context.scratch.add(context.catalog.schema()[aggregation.bindings]);
        if (!derive(bindings_stratum(aggregation, aggregation.bindings))) return false;
        const Answer answer = fold(context, aggregation);
        context.directory.drop(aggregation.bindings);
        // A division by 1 binds or tests the result's bits, as an answer does. One by 0 lets no binding pass, as a
        // missing answer does: the rules that raise errors were made earlier.
        const auto constant = [](Value value) { return Term::of_constant(planner::Kind::Number, value); };
        rule.body.computations.push_back({frontend::Operator::Divide,
                                          planner::Kind::Unsigned,
                                          request.result,
                                          {constant(answer.value), constant(answer.exists != 0 ? 1 : 0)}});
      }
  return true;
}

}  // namespace warplog::cluster
