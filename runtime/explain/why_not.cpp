#include "runtime/explain/spelling.hpp"

namespace warplog::runtime {
namespace {

WhyNot::Attempt attempt(const Explainer& explainer, const frontend::Rule& rule, const Fact& fact) {
  // Any one way shows how far the body gets. Taking the least of a few makes that the same each time.
  const Explainer::Search search{.enough = 1024};
  const std::vector<Condition> conditions = order_conditions(rule);
  WhyNot::Attempt attempt{explainer.as_written(rule)};
  std::optional<Binding> example;
  std::size_t tried = 0;
  for (; tried <= conditions.size(); ++tried) {
    const std::vector<Binding> ways = explainer.solve(rule, std::span(conditions).first(tried), fact.values, search);
    if (ways.empty()) break;
    example = ways.front();
  }
  if (!example) {
    attempt.failed = spell(explainer, rule, {.atoms = {rule.head}}, {});
    return attempt;
  }
  for (const Condition& condition : std::span(conditions).first(tried - 1))
    if (condition.body.constructions.empty())
      attempt.passed.push_back(spell(explainer, rule, condition.body, *example));
  if (tried <= conditions.size()) attempt.failed = spell(explainer, rule, conditions[tried - 1].body, *example);
  return attempt;
}

}  // namespace

WhyNot find_failures(const Explainer& explainer, const Fact& fact) {
  WhyNot why_not{spell(explainer, fact), explainer.holds(fact)};
  if (why_not.holds) return why_not;
  for (const frontend::Rule* rule : explainer.rules_for(fact.relation))
    why_not.attempts.push_back(attempt(explainer, *rule, fact));
  return why_not;
}

}  // namespace warplog::runtime
