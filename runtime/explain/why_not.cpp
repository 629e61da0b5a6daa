#include <algorithm>

#include "runtime/explain/spelling.hpp"

namespace warplog::runtime {
namespace {

/// Any one way shows how far the body gets. Taking the least of a few makes that the same each time.
constexpr u64 kFewWays = 1024;

/// The last of the conditions fails for `example`. If it is an aggregate with another value, this says which.
std::string true_value(const Explainer& explainer, frontend::Rule rule, std::vector<Condition> conditions,
                       const Fact& fact, const Binding& example) {
  if (conditions.back().body.aggregates.empty()) return "";
  frontend::Aggregate& aggregate = conditions.back().body.aggregates.front();
  // One that was to bind its result fails only if it has no value.
  if (!(conditions.size() > 1 ? conditions[conditions.size() - 2].bound : bound_by_head(rule))[aggregate.result])
    return "";
  aggregate.result = planner::add_variable(rule, rule.variables[aggregate.result].kind).variable();
  conditions.back().bound.push_back(true);
  const auto extends_example = [&](const Binding& way) {
    return std::ranges::all_of(aggregate.outer, [&](auto variable) { return way[variable] == example[variable]; });
  };
  const std::vector<Binding> ways = explainer.solve(rule, conditions, fact.values, {kFewWays});
  const auto way = std::ranges::find_if(ways, extends_example);
  if (way == ways.end()) return "";
  const std::string equation = spell(explainer, rule, conditions.back().body, *way);
  return ", which is " + equation.substr(0, equation.rfind(" = ", equation.find(" : { ")));
}

WhyNot::Attempt attempt(const Explainer& explainer, const frontend::Rule& rule, const Fact& fact) {
  std::vector<Condition> conditions = order_conditions(rule);
  WhyNot::Attempt attempt{explainer.as_written(rule)};
  std::optional<Binding> example;
  std::size_t tried = 0;
  for (; tried <= conditions.size(); ++tried) {
    const std::vector<Binding> ways =
        explainer.solve(rule, std::span(conditions).first(tried), fact.values, {kFewWays});
    if (ways.empty()) break;
    example = ways.front();
  }
  if (!example) {
    attempt.failed = "the head " + spell(explainer, rule, {.atoms = {rule.head}}, {});
    return attempt;
  }
  for (const Condition& condition : std::span(conditions).first(tried - 1)) {
    std::string text = spell(explainer, rule, condition.body, *example);
    if (is_worth_showing(condition.body, text) && std::ranges::count(attempt.passed, text) == 0)
      attempt.passed.push_back(std::move(text));
  }
  if (tried > conditions.size()) return attempt;
  conditions.resize(tried);
  attempt.failed = spell(explainer, rule, conditions.back().body, *example) +
                   true_value(explainer, rule, conditions, fact, *example);
  return attempt;
}

}  // namespace

WhyNot find_failures(const Explainer& explainer, const Fact& fact) {
  WhyNot why_not{spell(explainer, fact), explainer.holds(fact), explainer.is_given(fact)};
  if (why_not.holds || why_not.is_given) return why_not;
  for (const frontend::Rule* rule : explainer.rules_for(fact.relation))
    why_not.attempts.push_back(attempt(explainer, *rule, fact));
  return why_not;
}

}  // namespace warplog::runtime
