// The planner's vocabulary for rules.
#pragma once

#include <cstdint>
#include <vector>

#include "frontend/program.hpp"
#include "relational/rows.hpp"

namespace warplog::planner {

using frontend::Atom;
using frontend::Comparison;
using frontend::Computation;
using frontend::Kind;
using frontend::RelationId;
using frontend::Rule;
using frontend::Term;
using frontend::VariableId;
using relational::Range;
using relational::u32;
using relational::u64;
using relational::Value;

/// A bit for each column.
using ColumnSet = u64;

constexpr ColumnSet column_bit(std::size_t column) { return ColumnSet{1} << column; }
constexpr ColumnSet all_columns(std::size_t arity) { return arity == 0 ? 0 : ~ColumnSet{0} >> (64 - arity); }

/// The head of a rule whose every binding is a division by zero.
constexpr RelationId kDivisionByZero = ~RelationId{0};

inline Term add_variable(Rule& rule, Kind kind) {
  rule.variables.push_back({"_" + std::to_string(rule.variables.size()), kind});
  return Term::of_variable(static_cast<VariableId>(rule.variables.size() - 1));
}

/// Calls `visit` on every term of the rule. The results of computations are not terms.
template <class AnyRule, class Visit>
void for_each_term(AnyRule& rule, Visit visit) {
  for (auto& term : rule.head.terms) visit(term);
  for (auto* atoms : {&rule.body.atoms, &rule.body.negations})
    for (auto& atom : *atoms)
      for (auto& term : atom.terms) visit(term);
  for (auto& computation : rule.body.computations)
    for (auto& term : computation.arguments) visit(term);
  for (auto& comparison : rule.body.comparisons) {
    visit(comparison.left);
    visit(comparison.right);
  }
}

}  // namespace warplog::planner
