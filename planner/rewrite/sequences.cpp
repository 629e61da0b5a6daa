#include "planner/rewrite/sequences.hpp"

#include <algorithm>
#include <utility>

#include "planner/domain.hpp"
#include "planner/rewrite/simplify.hpp"
#include "relational/sequence.hpp"

namespace warplog::planner {
namespace {

using frontend::Operator;

bool stands_in_atom(const Rule& rule, const Term& term) {
  return term.is_variable() && std::ranges::any_of(rule.body.atoms, [&](const Atom& atom) {
           return std::ranges::count(atom.terms, term) > 0;
         });
}

/// Whether an atom has, or is compared with, a value that follows from the variable.
bool leads_to_atom(const Rule& rule, VariableId start) {
  std::set<VariableId> reached{start};
  const auto is_reached = [&](const Term& term) { return term.is_variable() && reached.contains(term.variable()); };
  for (std::size_t known = 0; std::exchange(known, reached.size()) < reached.size();) {
    for_each_definition(rule, [&](VariableId result, const std::vector<Term>& arguments) {
      if (std::ranges::any_of(arguments, is_reached)) reached.insert(result);
    });
    for (const Record& record : rule.records)
      if (record.record.is_variable() && std::ranges::any_of(record.fields, is_reached))
        reached.insert(record.record.variable());
  }
  return std::ranges::any_of(reached,
                             [&](VariableId variable) { return stands_in_atom(rule, Term::of_variable(variable)); }) ||
         std::ranges::any_of(rule.body.comparisons, [&](const Comparison& comparison) {
           return (is_reached(comparison.left) && stands_in_atom(rule, comparison.right)) ||
                  (is_reached(comparison.right) && stands_in_atom(rule, comparison.left));
         });
}

}  // namespace

std::optional<Term> distance_between(const Rule& rule, const Sequence& sequence) {
  for (const Computation& sum : rule.body.computations) {
    if (sum.op != Operator::Add || Term::of_variable(sum.result) != sequence.arguments[1]) continue;
    if (sum.arguments[0] == sequence.arguments[0]) return sum.arguments[1];
    if (sum.arguments[1] == sequence.arguments[0]) return sum.arguments[0];
  }
  return std::nullopt;
}

std::optional<u64> constant_length(const Rule& rule, const Sequence& sequence) {
  std::vector<Term> terms = sequence.arguments;
  if (const std::optional<Term> distance = distance_between(rule, sequence)) {
    terms[0] = Term::of_constant(sequence.kind, 0);
    terms[1] = *distance;
  }
  if (!std::ranges::all_of(terms, &Term::is_constant)) return std::nullopt;
  return relational::Sequence::of(domain_of(sequence.kind), terms[0].value, terms[1].value,
                                  terms.size() == 3 ? &terms[2].value : nullptr)
      .length();
}

void await_atoms(Rule& rule) {
  constexpr u64 kShort = 16;
  for (const Sequence& sequence : rule.body.sequences) {
    const Term result = Term::of_variable(sequence.result);
    if (constant_length(rule, sequence).value_or(~u64{0}) <= kShort) continue;
    const bool is_searched = is_integer(sequence.kind) && stands_in_atom(rule, result);
    if (is_searched || !leads_to_atom(rule, sequence.result)) rule.awaited.insert(sequence.result);
    if (!is_searched) continue;
    // A sequence may count down, so either argument can be its lower end.
    for (const Operator end : {Operator::Min, Operator::Max}) {
      const Term limit = add_variable(rule, sequence.kind);
      rule.body.computations.push_back(
          {end, sequence.kind, limit.variable(), {sequence.arguments[0], sequence.arguments[1]}});
      rule.body.comparisons.push_back(
          {end == Operator::Min ? frontend::Comparator::GreaterEqual : frontend::Comparator::LessEqual, sequence.kind,
           result, limit});
    }
  }
  if (!rule.awaited.empty()) rule = simplify(std::move(rule));
}

}  // namespace warplog::planner
