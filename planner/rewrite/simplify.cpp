#include "planner/rewrite/simplify.hpp"

#include <algorithm>

namespace warplog::planner {
namespace {

bool is_computed(const Rule& rule, const Term& term) {
  bool computed = false;
  for_each_definition(
      rule, [&](VariableId result, const auto&) { computed = computed || Term::of_variable(result) == term; });
  return computed;
}

bool substitute(Rule& rule, const Term from, const Term to) {
  if (!from.is_variable() || (to.is_constant() && is_computed(rule, from))) return false;
  for_each_term(rule, [&](Term& term) {
    if (term.is_variable() && term.variable() == from.variable()) term = to;
  });
  for_each_definition(rule, [&](VariableId& result, const auto&) {
    if (result == from.variable()) result = to.variable();
  });
  return true;
}

/// Floats can be equal with different bits, as 0 and -0 are. As in Soufflé, two variables are joined by their bits,
/// while a constant or an expression is compared by value.
bool compares_bits(const Rule& rule, const Comparison& equality) {
  const auto is_plain = [&](const Term& term) { return term.is_variable() && !is_computed(rule, term); };
  return equality.kind != Kind::Float || (is_plain(equality.left) && is_plain(equality.right));
}

void substitute_equalities(Rule& rule) {
  auto& comparisons = rule.body.comparisons;
  for (std::size_t at = 0; at < comparisons.size();) {
    const Comparison comparison = comparisons[at];
    if (comparison.op == frontend::Comparator::Equal && compares_bits(rule, comparison) &&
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
  for_each_definition(rule, [&](VariableId result, const auto&) { ++occurrences[result]; });
  const auto blank = [&](std::vector<Term>& terms) {
    for (Term& term : terms)
      if (term.is_variable() && occurrences[term.variable()] == 1) term = Term::wildcard();
  };
  for (Atom& atom : rule.body.atoms) blank(atom.terms);
  for (Record& record : rule.records) blank(record.fields);
}

void find_tested_variables(Rule& rule) {
  rule.tested.assign(rule.variables.size(), false);
  bool progress = false;
  const auto mark = [&](const std::vector<Term>& terms) {
    for (const Term& term : terms)
      if (term.is_variable() && !rule.tested[term.variable()]) rule.tested[term.variable()] = progress = true;
  };
  for (const auto* atoms : {&rule.body.atoms, &rule.body.negations})
    for (const Atom& atom : *atoms) mark(atom.terms);
  for (const Comparison& comparison : rule.body.comparisons) mark({comparison.left, comparison.right});

  // Where two things define a variable, one of them tests it.
  std::vector<u32> definitions(rule.variables.size());
  const auto define = [&](const Term& term) {
    if (term.is_variable() && ++definitions[term.variable()] > 1) mark({term});
  };
  for_each_definition(rule, [&](VariableId result, const auto&) { define(Term::of_variable(result)); });
  for (const Record& record : rule.records) define(record.record);

  do {
    progress = false;
    for_each_definition(rule, [&](VariableId result, const std::vector<Term>& arguments) {
      if (rule.tested[result]) mark(arguments);
    });
    for (const Record& record : rule.records)
      if (record.record.is_constant() || rule.tested[record.record.variable()]) mark(record.fields);
  } while (progress);
}

}  // namespace

Rule simplify(Rule rule) {
  substitute_equalities(rule);
  blank_singletons(rule);
  find_tested_variables(rule);
  return rule;
}

}  // namespace warplog::planner
