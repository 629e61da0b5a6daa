#include "frontend/statements.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "frontend/walk.hpp"

namespace warplog::frontend::syntax {
namespace {

template <typename Item>
void move_all(std::vector<Item>& to, std::vector<Item>& from) {
  std::ranges::move(from, std::back_inserter(to));
}

bool is_literal(const Expression& expression) {
  using Form = Expression::Form;
  // A cast reads any other literal as its type, but takes a branch or a cast for its bits.
  if (expression.form == Form::Cast) {
    const Expression& operand = expression.operands.front();
    return operand.form != Form::Branch && operand.form != Form::Cast && is_literal(operand);
  }
  return expression.form == Form::Constant || expression.form == Form::Nil ||
         (expression.is_compound() && std::ranges::all_of(expression.operands, is_literal));
}

}  // namespace

void append(FactTable& to, FactTable from) {
  move_all(to.constants, from.constants);
  move_all(to.names, from.names);
}

void append(Scope& to, Scope from) {
  move_all(to.types, from.types);
  move_all(to.relations, from.relations);
  move_all(to.functors, from.functors);
  move_all(to.lattices, from.lattices);
  move_all(to.rules, from.rules);
  move_all(to.directives, from.directives);
  move_all(to.components, from.components);
  move_all(to.instances, from.instances);
  move_all(to.pragmas, from.pragmas);
  to.facts.merge(from.facts);
  for (auto& [key, table] : from.facts) append(to.facts[key], std::move(table));
}

void move_symbols(Scope& scope, const SymbolPool& from, SymbolPool& to) {
  const auto renumber = [&](Constant& constant) {
    if (constant.form == Constant::Form::String) constant.bits = to.intern(from.text(constant.bits));
  };
  const auto renumber_within = [&](Expression& expression) { renumber(expression.constant); };
  for (Rule& rule : scope.rules) walk(rule, renumber_within);
  for (auto& [key, table] : scope.facts) std::ranges::for_each(table.constants, renumber);
  for (LatticeDeclaration& lattice : scope.lattices) {
    for (auto& [key, value] : lattice.entries) walk(value, renumber_within);
  }
  for (Component& component : scope.components) move_symbols(component.scope, from, to);
}

bool is_literal_fact(const Atom& head, std::span<const Condition> body) {
  return body.size() == 1 && body.front().span.end == 0 && std::ranges::all_of(head.arguments, is_literal);
}

bool is_literal_fact(const Rule& rule) { return is_literal_fact(rule.heads.front(), {&rule.body, 1}); }

std::vector<Span> directive_places(const Scope& scope) {
  std::vector<Span> places;
  for (const TypeDeclaration& type : scope.types) places.push_back(type.name.span);
  for (const RelationDeclaration& relation : scope.relations) places.push_back(relation.name.span);
  for (const FunctorDeclaration& functor : scope.functors) places.push_back(functor.name.span);
  for (const LatticeDeclaration& lattice : scope.lattices) places.push_back(lattice.type.span);
  for (const Directive& directive : scope.directives) places.push_back(directive.relation.span);
  for (const Component& component : scope.components) places.push_back(component.type.name.span);
  for (const Instance& instance : scope.instances) places.push_back(instance.name.span);
  for (const Name& relation : scope.overrides) places.push_back(relation.span);
  for (const Pragma& pragma : scope.pragmas) places.push_back(pragma.span);
  return places;
}

std::vector<Span> all_places(const Scope& scope) {
  std::vector<Span> places = directive_places(scope);
  for (const Rule& rule : scope.rules) places.push_back(rule.span);
  for (const auto& [key, table] : scope.facts) std::ranges::copy(table.names, std::back_inserter(places));
  for (const Component& component : scope.components) {
    std::ranges::copy(all_places(component.scope), std::back_inserter(places));
  }
  return places;
}

}  // namespace warplog::frontend::syntax
