// Visits every atom, condition and expression under a piece of syntax, each before its parts.
#pragma once

#include <concepts>
#include <type_traits>

#include "frontend/syntax.hpp"

namespace warplog::frontend::syntax {

/// The visitor is called on the nodes whose type it takes. They are const if `node` is.
template <typename Node, typename Visitor>
void walk(Node& node, const Visitor& visitor) {
  using Plain = std::remove_const_t<Node>;
  if constexpr (std::invocable<const Visitor&, Node&>) visitor(node);

  if constexpr (std::same_as<Plain, Expression>) {
    for (auto& operand : node.operands) walk(operand, visitor);
    for (auto& condition : node.body) walk(condition, visitor);
  } else if constexpr (std::same_as<Plain, Atom>) {
    for (auto& argument : node.arguments) walk(argument, visitor);
  } else if constexpr (std::same_as<Plain, Condition>) {
    if (node.form == Condition::Form::Atom) walk(node.atom, visitor);
    for (auto& operand : node.operands) walk(operand, visitor);
    for (auto& part : node.parts) walk(part, visitor);
  } else if constexpr (std::same_as<Plain, Clause>) {
    walk(node.head, visitor);
    for (auto& condition : node.body) walk(condition, visitor);
  } else {
    static_assert(std::same_as<Plain, Rule>);
    for (auto& head : node.heads) walk(head, visitor);
    if (node.dominant) walk(*node.dominant, visitor);
    walk(node.body, visitor);
  }
}

/// Like `walk` for expressions, but stays in one scope: it visits an aggregate, and nothing inside it.
template <typename Node, typename Visitor>
void walk_scope(Node& node, const Visitor& visitor) {
  using Plain = std::remove_const_t<Node>;
  if constexpr (std::same_as<Plain, Expression>) {
    visitor(node);
    if (!node.is_aggregate()) walk_scope(node.operands, visitor);
  } else if constexpr (std::same_as<Plain, Condition>) {
    walk_scope(node.atom.arguments, visitor);
    walk_scope(node.operands, visitor);
  } else {
    for (auto& element : node) walk_scope(element, visitor);
  }
}

}  // namespace warplog::frontend::syntax
