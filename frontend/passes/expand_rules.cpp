#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;

/// Each pair of alternatives in a conjunction doubles the clauses, so a short rule could take all memory.
constexpr std::size_t kMaxAlternatives = 10'000;

using Conjunction = std::vector<Condition>;

bool is_group(const Condition& condition) {
  return condition.form == Condition::Form::All || condition.form == Condition::Form::Any;
}

/// By De Morgan's laws, a negation turns one kind of group into the other.
bool is_choice(const Condition& group, bool negated) { return (group.form == Condition::Form::Any) != negated; }

/// Stops counting once past the limit.
std::size_t count_alternatives(const Condition& condition, bool under_negation) {
  if (!is_group(condition)) return 1;
  const bool negated = condition.negated != under_negation;
  const bool adds = is_choice(condition, negated);
  std::size_t count = adds ? 0 : 1;
  for (const Condition& part : condition.parts) {
    const std::size_t of_part = count_alternatives(part, negated);
    count = std::min(adds ? count + of_part : count * of_part, kMaxAlternatives + 1);
  }
  return count;
}

Condition with_sign(Condition condition, bool negated) {
  if (condition.form == Condition::Form::Comparison && negated) {
    condition.comparator = syntax::opposite(condition.comparator);
    negated = false;
  }
  condition.negated = negated;
  return condition;
}

/// Each of the prefixes, continued in each way that the condition can hold.
std::vector<Conjunction> extend(std::vector<Conjunction> prefixes, const Condition& condition, bool under_negation) {
  const bool negated = condition.negated != under_negation;
  if (!is_group(condition)) {
    for (Conjunction& prefix : prefixes) prefix.push_back(with_sign(condition, negated));
    return prefixes;
  }
  if (!is_choice(condition, negated)) {
    for (const Condition& part : condition.parts) prefixes = extend(std::move(prefixes), part, negated);
    return prefixes;
  }
  std::vector<Conjunction> alternatives;
  for (const Condition& part : condition.parts) {
    std::ranges::move(extend(prefixes, part, negated), std::back_inserter(alternatives));
  }
  return alternatives;
}

/// Says whether the body of each of a rule's aggregates comes to a single conjunction.
bool expand_aggregates(syntax::Rule& rule, Reporter& reporter) {
  bool all_single = true;
  walk(rule, [&](syntax::Expression& expression) {
    if (!expression.is_aggregate()) return;
    std::vector<Conjunction> bodies(1);
    for (const Condition& condition : expression.body) {
      if (count_alternatives(condition, false) > 1) {
        reporter.error(condition.span, "an aggregate cannot range over a disjunction",
                       {"give the alternatives a relation of their own, and aggregate over that"});
        all_single = false;
        return;
      }
      bodies = extend(std::move(bodies), condition, false);
    }
    expression.body = std::move(bodies.front());
  });
  return all_single;
}

Condition condition_of(const syntax::Atom& atom) {
  return {.form = Condition::Form::Atom, .span = atom.span, .atom = atom};
}

void expand(syntax::Rule rule, Unit& unit) {
  if (count_alternatives(rule.body, false) > kMaxAlternatives) {
    unit.reporter.error(rule.span, fmt::format("this rule expands to more than {} alternatives", kMaxAlternatives),
                        {"move some of its disjunctions into relations of their own"});
    return;
  }
  if (!expand_aggregates(rule, unit.reporter)) return;

  Conjunction start;
  if (rule.dominant) {
    start = {condition_of(rule.heads.front()), condition_of(*rule.dominant)};
    rule.heads.front().arguments.clear();
  }
  const std::vector<Conjunction> bodies = extend({std::move(start)}, rule.body, false);
  for (const syntax::Atom& head : rule.heads) {
    for (const Conjunction& body : bodies) {
      unit.clauses.push_back({head, body, rule.span, rule.plan, rule.dominant.has_value()});
    }
  }
}

}  // namespace

void expand_rules(Unit& unit) {
  for (syntax::Rule& rule : std::exchange(unit.tree.scope.rules, {})) expand(std::move(rule), unit);
}

}  // namespace warplog::frontend
