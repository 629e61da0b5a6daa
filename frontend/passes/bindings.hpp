// Which variables a conjunction binds.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/syntax.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {

using Names = std::set<std::string, std::less<>>;

/// Says whether an aggregate has a value, once those variables are bound.
using AggregateTest = std::function<bool(const syntax::Expression& aggregate, const Names& bound)>;

/// A value binds the variables of a pattern: a variable, or a record, a branch or a cast of patterns. Values come from
/// positive atoms, and from the other side of an equality.
[[nodiscard]] Names bound_variables(const std::vector<syntax::Condition>& body, Names bound, const AggregateTest& test);

[[nodiscard]] bool has_value(const syntax::Expression& expression, const Names& bound, const AggregateTest& test);

/// Adds the variables that stand in a piece of syntax, outside its aggregates.
template <typename Node>
void add_variables(const Node& node, Names& names) {
  syntax::walk_scope(node, [&](const syntax::Expression& expression) {
    if (expression.form == syntax::Expression::Form::Variable) names.insert(expression.name.text);
  });
}

/// The variables anywhere in an expression.
[[nodiscard]] Names all_variables(const syntax::Expression& expression);

/// A name that no program can hold, for a variable that is not to be confused with another of its name.
[[nodiscard]] std::string tagged(std::string_view name, std::size_t tag);

/// A variable's name without its tags.
[[nodiscard]] std::string_view untagged(std::string_view name);

[[nodiscard]] syntax::Expression variable_named(std::string name, Span span);
[[nodiscard]] syntax::Condition equate(syntax::Expression left, syntax::Expression right, Span span);

}  // namespace warplog::frontend
