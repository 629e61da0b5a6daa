#include "frontend/rewrite/unfold.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "frontend/passes/bindings.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;
using Form = Expression::Form;

/// Matches a head with an atom's arguments.
struct Unifier {
  std::map<std::string, const Expression*> values;  ///< The variables and constants that replace the head's variables.
  std::vector<std::pair<const Expression*, const Expression*>> equalities;  ///< A part of the head, and its argument.

  void unify(const std::vector<Expression>& head, const std::vector<Expression>& arguments) {
    for (std::size_t i = 0; i < head.size(); ++i) unify(head[i], arguments[i]);
  }

  void unify(const Expression& part, const Expression& argument) {
    if (argument.form == Form::Wildcard) return;
    const bool is_simple = argument.form == Form::Variable || argument.form == Form::Constant;
    if (part.form == Form::Variable && is_simple && values.try_emplace(part.name.text, &argument).second) return;
    const bool is_same_shape =
        part.form == argument.form && (part.form == Form::Record || part.name.text == argument.name.text);
    if (part.is_compound() && is_same_shape) {
      unify(part.operands, argument.operands);
    } else {
      equalities.emplace_back(&part, &argument);
    }
  }
};

Condition complement(Condition condition) {
  if (condition.form == Condition::Form::Comparison) {
    condition.comparator = syntax::opposite(condition.comparator);
  } else {
    condition.negated = !condition.negated;
  }
  return condition;
}

/// Whether all that stands in a piece of syntax has exactly one value, but for the wildcards that are columns.
template <typename Node>
bool is_determined(const Node& node, const Names& known) {
  bool determined = true;
  const auto check = [&](const Expression& part) {
    if (part.form == Form::Variable) determined &= known.contains(part.name.text);
    determined &= !part.is_aggregate() && !part.is_intrinsic("range");
    determined &= std::ranges::count(part.operands, Form::Wildcard, &Expression::form) == 0;
  };
  syntax::walk_scope(node, check);
  return determined;
}

/// Whether the condition gives a name to a value, and if so adds the name.
bool defines(const Condition& condition, Names& known) {
  const auto names = [&](const Expression& variable, const Expression& value) {
    return variable.form == Form::Variable && is_determined(value, known) && known.insert(variable.name.text).second;
  };
  const std::vector<Expression>& sides = condition.operands;
  return condition.is_equality() && (names(sides[0], sides[1]) || names(sides[1], sides[0]));
}

}  // namespace

Conjunction unfold(const syntax::Clause& clause, const syntax::Atom& atom, std::size_t tag) {
  Unifier unifier;
  unifier.unify(clause.head.arguments, atom.arguments);
  const auto translate = [&](Expression& expression) {
    if (expression.form != Form::Variable) return;
    if (const auto value = unifier.values.find(expression.name.text); value != unifier.values.end()) {
      expression = *value->second;
    } else {
      expression.name.text = tagged(tagged(expression.name.text, 0), tag);  // No aggregate's variable has the tag 0.
    }
  };

  Conjunction unfolded;
  for (const auto& [part, argument] : unifier.equalities) {
    Expression translated = *part;
    walk(translated, translate);
    unfolded.push_back(equate(std::move(translated), *argument, argument->span));
  }
  for (const Condition& condition : clause.body) {
    if (condition.form != Condition::Form::True || condition.negated) walk(unfolded.emplace_back(condition), translate);
  }
  return unfolded;
}

std::optional<Alternatives> negate(Conjunction unfolded, const syntax::Atom& atom) {
  Names known;
  add_variables(atom.arguments, known);

  // Each test may fail once the comparisons before it have held, which may be what guards it against a zero divisor.
  Conjunction premises;
  Alternatives failures;
  for (Condition& condition : unfolded) {
    if (!defines(condition, known)) {
      if (!is_determined(condition, known)) return std::nullopt;
      failures.emplace_back(premises).push_back(complement(condition));
    }
    if (condition.form == Condition::Form::Comparison) premises.push_back(std::move(condition));
  }
  return failures;
}

}  // namespace warplog::frontend
