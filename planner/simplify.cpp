#include "planner/simplify.hpp"

#include <algorithm>

namespace warplog::planner {
namespace {

bool is_computed(const Rule& rule, VariableId variable) {
  return std::ranges::any_of(rule.body.computations,
                             [&](const Computation& computation) { return computation.result == variable; });
}

bool substitute(Rule& rule, const Term from, const Term to) {
  if (!from.is_variable() || (to.is_constant() && is_computed(rule, from.variable()))) return false;
  for_each_term(rule, [&](Term& term) {
    if (term.is_variable() && term.variable() == from.variable()) term = to;
  });
  for (Computation& computation : rule.body.computations)
    if (computation.result == from.variable()) computation.result = to.variable();
  return true;
}

void substitute_equalities(Rule& rule) {
  auto& comparisons = rule.body.comparisons;
  for (std::size_t at = 0; at < comparisons.size();) {
    const Comparison comparison = comparisons[at];
    // Floats can be equal with different bits, as 0 and -0 are, and a join compares bits.
    if (comparison.op == frontend::Comparator::Equal && comparison.kind != Kind::Float &&
        (substitute(rule, comparison.right, comparison.left) || substitute(rule, comparison.left, comparison.right))) {
      comparisons.erase(comparisons.begin() + static_cast<std::ptrdiff_t>(at));
    } else {
      ++at;
    }
  }
}

void blank_singletons(Rule& rule) {
  std::vector<u32> occurrences(rule.variables.size());
  for_each_term(rule, [&](const Term& term) {
    if (term.is_variable()) ++occurrences[term.variable()];
  });
  for (const Computation& computation : rule.body.computations) ++occurrences[computation.result];
  for (Atom& atom : rule.body.atoms)
    for (Term& term : atom.terms)
      if (term.is_variable() && occurrences[term.variable()] == 1) term = Term::wildcard();
}

}  // namespace

Rule simplify(Rule rule) {
  substitute_equalities(rule);
  blank_singletons(rule);
  return rule;
}

}  // namespace warplog::planner
