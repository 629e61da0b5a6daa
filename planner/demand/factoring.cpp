#include "planner/demand/factoring.hpp"

#include <algorithm>
#include <bit>

#include "planner/demand/binding_passing.hpp"

namespace warplog::planner {
namespace {

/// Whether the columns hold variables that stand there in the head and in the atom, and nowhere else.
bool passes_unseen(const frontend::Rule& rule, const Atom& atom, ColumnSet columns) {
  const std::vector<Term> terms = terms_in(atom, columns);
  return terms == terms_in(rule.head, columns) && std::ranges::all_of(terms, [&](const Term& term) {
           return term.is_variable() && std::ranges::count(rule.head.terms, term) == 1 &&
                  mentions_in(rule.body, term) == 1;
         });
}

}  // namespace

Linearity linearity_of(const frontend::Rule& rule, ColumnSet bound) {
  const std::vector<Atom>& atoms = rule.body.atoms;
  const auto recursive = std::ranges::count(atoms, rule.head.relation, &Atom::relation);
  if (recursive > 1) return Linearity::Other;
  if (recursive == 0) {
    // Otherwise its guard would lose the column, so as not to give a functor new values.
    const auto is_joined = [&](const Term& term) {
      return term.is_constant() ||
             std::ranges::any_of(atoms, [&](const Atom& atom) { return std::ranges::count(atom.terms, term) > 0; });
    };
    const bool asks = !rule.body.calls.empty() || !rule.body.aggregates.empty();
    return !asks || std::ranges::all_of(terms_in(rule.head, bound), is_joined) ? Linearity::Exit : Linearity::Other;
  }
  const Atom& call = *std::ranges::find(atoms, rule.head.relation, &Atom::relation);
  if (passes_unseen(rule, call, bound)) return Linearity::Left;
  // Values that came from computing could go on for ever.
  const auto is_stored = [&](const Term& term) {
    const auto has_it = [&](const Atom& atom) { return &atom != &call && std::ranges::count(atom.terms, term) > 0; };
    return term.is_constant() || (term.is_variable() && (std::ranges::count(terms_in(rule.head, bound), term) > 0 ||
                                                         std::ranges::any_of(atoms, has_it)));
  };
  const bool is_right = passes_unseen(rule, call, ~bound) && !can_fail(rule.body) &&
                        std::ranges::all_of(terms_in(call, bound), is_stored);
  return is_right ? Linearity::Right : Linearity::Other;
}

ColumnSet carried_columns(std::span<const frontend::Rule> rules) {
  ColumnSet carried = ~ColumnSet{0};
  for (const frontend::Rule& rule : rules)
    for (const Atom& atom : rule.body.atoms)
      for (std::size_t column = 0; atom.relation == rule.head.relation && column < atom.terms.size(); ++column)
        if (atom.terms[column] != rule.head.terms[column]) carried &= ~column_bit(column);
  return carried;
}

bool can_factor(std::span<const frontend::Rule> rules, ColumnSet bound) {
  const auto count = [&](Linearity linearity) {
    return std::ranges::count(rules, linearity, [&](const auto& rule) { return linearity_of(rule, bound); });
  };
  return 2U * std::popcount(bound) <= relational::kMaxArity && count(Linearity::Other) == 0 &&
         count(Linearity::Right) > 0;
}

}  // namespace warplog::planner
