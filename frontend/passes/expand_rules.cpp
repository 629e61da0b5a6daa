#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "frontend/passes/passes.hpp"
#include "frontend/passes/rule_size.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;

/// Each pair of alternatives in a conjunction doubles the clauses, so a short rule could take all memory.
constexpr std::size_t kMaxAlternatives = 10'000;

/// Conditions, variables, constants and operators, over all the clauses of a rule.
constexpr std::size_t kMaxParts = 1'000'000;

using Conjunction = std::vector<Condition>;

bool is_group(const Condition& condition) {
  return condition.form == Condition::Form::All || condition.form == Condition::Form::Any;
}

/// By De Morgan's laws, a negation turns one kind of group into the other.
bool is_choice(const Condition& group, bool negated) { return (group.form == Condition::Form::Any) != negated; }

/// What a condition expands to.
struct Growth {
  std::size_t alternatives = 1;
  std::size_t longest = 0;  ///< The conditions of the longest alternative.
  std::size_t parts = 0;    ///< Over all alternatives.
};

template <typename Node>
std::size_t count_parts(const Node& node) {
  std::size_t count = 1;
  walk(node, [&](const syntax::Expression&) { ++count; });
  return count;
}

/// Stops counting once past the limits.
Growth measure(const Condition& condition, bool under_negation) {
  if (!is_group(condition)) return {1, body_length(condition), count_parts(condition)};
  const bool negated = condition.negated != under_negation;
  const bool adds = is_choice(condition, negated);
  Growth all{.alternatives = adds ? 0U : 1U};
  for (const Condition& part : condition.parts) {
    const Growth one = measure(part, negated);
    if (adds) {
      all = {all.alternatives + one.alternatives, std::max(all.longest, one.longest), all.parts + one.parts};
    } else {
      all = {all.alternatives * one.alternatives, all.longest + one.longest,
             all.parts * one.alternatives + one.parts * all.alternatives};
    }
    all.alternatives = std::min(all.alternatives, kMaxAlternatives + 1);
    all.parts = std::min(all.parts, kMaxParts + 1);
  }
  return all;
}

bool is_within_limits(const syntax::Rule& rule, Reporter& reporter) {
  const Growth body = measure(rule.body, false);
  std::size_t longest = 0;
  std::size_t parts = 0;
  for (const syntax::Atom& head : rule.heads) {
    longest = std::max(longest, body.longest + body_length(head));
    parts += body.parts + body.alternatives * count_parts(head);
  }
  if (body.alternatives > kMaxAlternatives) {
    reporter.error(rule.span, fmt::format("this rule expands to more than {} alternatives", kMaxAlternatives),
                   {"move some of its disjunctions into relations of their own"});
  } else if (longest > kMaxBodyLength) {
    reporter.error(rule.span,
                   fmt::format("this rule has {} conditions, and at most {} are supported", longest, kMaxBodyLength),
                   {"move some of them into a rule of their own"});
  } else if (parts > kMaxParts) {
    reporter.error(rule.span, fmt::format("this rule expands to more than {} conditions and terms", kMaxParts),
                   {"each of its heads gets a copy of each alternative: give its body a relation of its own"});
  } else {
    return true;
  }
  return false;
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
      if (measure(condition, false).alternatives > 1) {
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
  if (!is_within_limits(rule, unit.reporter) || !expand_aggregates(rule, unit.reporter)) return;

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
