#include "planner/division_guards.hpp"

#include <algorithm>

#include "planner/bindings.hpp"

namespace warplog::planner {
namespace {

/// Each set of these divisors can be the ones that are zero, and needs a guard. Later ones excuse nothing.
constexpr std::size_t kMostExcusingDivisors = 6;

bool may_fail(const Computation& computation) {
  const bool divides = computation.op == frontend::Operator::Divide || computation.op == frontend::Operator::Modulo;
  return divides && computation.kind != Kind::Float &&
         (computation.arguments[1].is_variable() || computation.arguments[1].value == 0);
}

Rule without_divisions(Rule rule, const std::vector<Term>& divisors) {
  std::erase_if(rule.body.computations, [&](const Computation& computation) {
    return may_fail(computation) && std::ranges::count(divisors, computation.arguments[1]) > 0;
  });
  return rule;
}

/// Drops the conditions that can no longer run, and returns what is still bound.
Bindings keep_runnable(Rule& rule) {
  Bindings bindings(rule);
  for (const Atom& atom : rule.body.atoms) bindings.bind(atom.terms);
  frontend::Body kept{.atoms = rule.body.atoms};
  bindings.settle(Overloaded{[&](const Comparison& comparison) { kept.comparisons.push_back(comparison); },
                             [&](const Atom& negation) { kept.negations.push_back(negation); },
                             [&](const Computation& computation) { kept.computations.push_back(computation); }});
  rule.body = std::move(kept);
  return bindings;
}

/// Whether anything that can reject a binding depends on a division by this divisor.
bool may_excuse(const Rule& rule, const Term& divisor) {
  std::vector<Term> dependent;
  const auto depends = [&](const Term& term) { return std::ranges::count(dependent, term) > 0; };
  std::size_t results = 0;
  for (std::size_t before = ~std::size_t{0}; before != dependent.size();) {
    before = dependent.size();
    results = 0;
    for (const Computation& computation : rule.body.computations) {
      const Term result = Term::of_variable(computation.result);
      if (!depends(result) && ((may_fail(computation) && computation.arguments[1] == divisor) ||
                               std::ranges::any_of(computation.arguments, depends)))
        dependent.push_back(result);
      if (depends(result)) ++results;
    }
  }
  Rule conditions = rule;
  conditions.head = {};
  conditions.body.computations.clear();
  bool tested = results > dependent.size();
  for_each_term(conditions, [&](const Term& term) { tested = tested || depends(term); });
  return tested;
}

void add_guard(const Rule& rule, const std::vector<Term>& zeros, std::vector<Term> ignored, std::vector<Rule>& guards) {
  ignored.insert(ignored.end(), zeros.begin(), zeros.end());
  Rule guard = without_divisions(rule, ignored);
  guard.head = {kDivisionByZero, {}};
  const Bindings bindings = keep_runnable(guard);
  for (const Term& divisor : zeros) {
    // A divisor that itself needs a failed division is never reached.
    if (!bindings.has(divisor)) return;
    guard.body.comparisons.push_back(
        {frontend::Comparator::Equal, Kind::Number, divisor, Term::of_constant(Kind::Number, 0)});
  }
  guards.push_back(std::move(guard));
}

}  // namespace

std::vector<Rule> division_guards(const Rule& rule) {
  std::vector<Term> excusing;
  std::vector<Term> others;
  for (const Computation& computation : rule.body.computations) {
    if (!may_fail(computation)) continue;
    const Term& divisor = computation.arguments[1];
    if (std::ranges::count(excusing, divisor) + std::ranges::count(others, divisor) > 0) continue;
    (excusing.size() < kMostExcusingDivisors && may_excuse(rule, divisor) ? excusing : others).push_back(divisor);
  }

  std::vector<Rule> guards;
  for (u32 subset = 1; subset < 1U << excusing.size(); ++subset) {
    std::vector<Term> zeros;
    for (std::size_t at = 0; at < excusing.size(); ++at)
      if ((subset >> at & 1) != 0) zeros.push_back(excusing[at]);
    add_guard(rule, zeros, others, guards);
  }
  // The first of the others to fail is found with those before it in place, as it may need their quotients.
  for (auto first = others.begin(); first != others.end(); ++first)
    add_guard(rule, {*first}, {first + 1, others.end()}, guards);
  return guards;
}

}  // namespace warplog::planner
