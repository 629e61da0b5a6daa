#include "frontend/passes/bindings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

constexpr char kTagMark = '#';

void bind(const Expression& pattern, Names& bound) {
  if (pattern.form == Expression::Form::Variable) bound.insert(pattern.name.text);
  if (!pattern.is_compound() && pattern.form != Expression::Form::Cast) return;
  for (const Expression& part : pattern.operands) bind(part, bound);
}

}  // namespace

bool has_value(const Expression& expression, const Names& bound, const AggregateTest& test) {
  if (expression.form == Expression::Form::Variable) return bound.contains(expression.name.text);
  if (expression.is_aggregate()) return test(expression, bound);
  // A wildcard in a computation is refused by itself, and need not leave variables unbound as well.
  return std::ranges::all_of(expression.operands, [&](const Expression& operand) {
    return operand.form == Expression::Form::Wildcard ? !expression.is_compound() : has_value(operand, bound, test);
  });
}

Names bound_variables(const std::vector<Condition>& body, Names bound, const AggregateTest& test) {
  for (const Condition& condition : body) {
    if (!condition.is_positive_atom()) continue;
    for (const Expression& argument : condition.atom.arguments) bind(argument, bound);
  }
  for (bool grew = true; grew;) {
    const std::size_t before = bound.size();
    for (const Condition& condition : body) {
      if (!condition.is_equality()) continue;
      const std::vector<Expression>& sides = condition.operands;
      if (has_value(sides[0], bound, test)) bind(sides[1], bound);
      if (has_value(sides[1], bound, test)) bind(sides[0], bound);
    }
    grew = bound.size() > before;
  }
  return bound;
}

Names all_variables(const Expression& expression) {
  Names names;
  walk(expression, [&](const Expression& part) {
    if (part.form == Expression::Form::Variable) names.insert(part.name.text);
  });
  return names;
}

std::string tagged(std::string_view name, std::size_t tag) { return fmt::format("{}{}{}", name, kTagMark, tag); }

std::string_view untagged(std::string_view name) { return name.substr(0, name.find(kTagMark)); }

Expression variable_named(std::string name, Span span) {
  return {.form = Expression::Form::Variable, .span = span, .name = {std::move(name), span}};
}

Condition equate(Expression left, Expression right, Span span) {
  Condition equality{.form = Condition::Form::Comparison, .comparator = Comparator::Equal, .span = span};
  equality.operands.push_back(std::move(left));
  equality.operands.push_back(std::move(right));
  return equality;
}

}  // namespace warplog::frontend
