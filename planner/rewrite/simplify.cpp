#include "planner/rewrite/simplify.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "planner/bindings.hpp"

namespace warplog::planner {
namespace {

using frontend::Comparator;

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
/// while a constant or an expression is compared by value. For most constants that is the same.
bool is_equality_by_value(const Rule& rule, const Comparison& comparison) {
  if (comparison.op != Comparator::Equal || comparison.kind != Kind::Float) return false;
  const auto has_one_form = [](const Term& term) {
    return term.is_constant() && std::abs(std::bit_cast<double>(term.value)) > 0;
  };
  const auto is_plain = [&](const Term& term) { return term.is_variable() && !is_computed(rule, term); };
  return !has_one_form(comparison.left) && !has_one_form(comparison.right) &&
         !(is_plain(comparison.left) && is_plain(comparison.right));
}

/// An equality binds whichever side a plan knows later, and a lookup by that side compares bits. So an equality by
/// value becomes two bounds, unless it is what gives a variable its value.
void bound_equal_floats(Rule& rule) {
  auto& comparisons = rule.body.comparisons;
  const auto by_value = std::ranges::stable_partition(
      comparisons, [&](const Comparison& comparison) { return !is_equality_by_value(rule, comparison); });
  std::vector<Comparison> tests(by_value.begin(), by_value.end());
  if (tests.empty()) return;
  comparisons.erase(by_value.begin(), by_value.end());

  Bindings bindings(rule);
  for (const Atom& atom : rule.body.atoms) bindings.bind(atom.terms);
  const auto defines = [&](const Comparison& equality) {
    const bool has_left = bindings.has(equality.left);
    return has_left != bindings.has(equality.right) && !is_computed(rule, has_left ? equality.right : equality.left);
  };
  std::vector<Comparison> replacements;
  while (true) {
    bindings.finish([](const auto& /*condition*/) {});
    const auto definition = std::ranges::find_if(tests, defines);
    if (definition == tests.end()) break;
    bindings.bind({definition->left, definition->right});
    replacements.push_back({Comparator::Equal, Kind::Number, definition->left, definition->right});
    tests.erase(definition);
  }
  for (const Comparison& test : tests)
    for (const Comparator bound : {Comparator::LessEqual, Comparator::GreaterEqual})
      replacements.push_back({bound, Kind::Float, test.left, test.right});
  comparisons.insert(comparisons.end(), replacements.begin(), replacements.end());
}

void substitute_equalities(Rule& rule) {
  auto& comparisons = rule.body.comparisons;
  for (std::size_t at = 0; at < comparisons.size();) {
    const Comparison comparison = comparisons[at];
    if (comparison.op == Comparator::Equal &&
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
  bound_equal_floats(rule);
  substitute_equalities(rule);
  blank_singletons(rule);
  find_tested_variables(rule);
  return rule;
}

}  // namespace warplog::planner
