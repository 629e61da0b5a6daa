#include "planner/rewrite/division_guards.hpp"

#include <algorithm>

#include "planner/bindings.hpp"

namespace warplog::planner {
namespace {

/// Each set of these divisors can be the ones that are zero, and needs a guard. Later ones excuse nothing.
constexpr std::size_t kMostExcusingDivisors = 6;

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
  Rule kept = rule;
  kept.body = {.atoms = rule.body.atoms};
  kept.records.clear();
  kept.requests.clear();
  bindings.finish(Overloaded{[&](const Comparison& comparison) { kept.body.comparisons.push_back(comparison); },
                             [&](const Atom& negation) { kept.body.negations.push_back(negation); },
                             [&](const Computation& computation) { kept.body.computations.push_back(computation); },
                             [&](const Sequence& sequence) { kept.body.sequences.push_back(sequence); },
                             [&](const Record& record) { kept.records.push_back(record); },
                             [&](const Request& request) { kept.requests.push_back(request); }});
  rule = std::move(kept);
  return bindings;
}

/// Whether anything that can reject a binding depends on a division by this divisor.
bool may_excuse(const Rule& rule, const Term& divisor) {
  return std::ranges::any_of(rule.body.computations, [&](const Computation& computation) {
    return may_fail(computation) && computation.arguments[1] == divisor && rule.tested[computation.result];
  });
}

void add_guard(const Rule& rule, const std::vector<Term>& zeros, std::vector<Term> ignored, std::vector<Rule>& guards) {
  ignored.insert(ignored.end(), zeros.begin(), zeros.end());
  Rule guard = without_divisions(rule, ignored);
  guard.head = {kError, {}};
  for (const Request& request : rule.requests)
    if (request.reply == relational::Reply::Existence && Term::of_variable(request.result) == zeros.front())
      guard.head.terms = request.arguments;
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

bool may_fail(const Computation& computation) {
  const bool divides = computation.op == frontend::Operator::Divide || computation.op == frontend::Operator::Modulo;
  return divides && computation.kind != Kind::Float &&
         (computation.arguments[1].is_variable() || computation.arguments[1].value == 0);
}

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
