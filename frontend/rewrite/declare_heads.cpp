#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "frontend/rewrite/rewrite.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Expression;
using syntax::RelationDeclaration;

RelationDeclaration with_numbered_columns(const syntax::Name& name, std::size_t arity) {
  RelationDeclaration declaration{.name = name, .is_inferred = true};
  for (std::size_t i = 1; i <= arity; ++i) declaration.columns.push_back({.name = {fmt::format("x{}", i), name.span}});
  return declaration;
}

/// A column takes the name of its variable, unless two columns would then have one name.
RelationDeclaration modelled_on(const syntax::Atom& atom) {
  const RelationDeclaration numbered = with_numbered_columns(atom.name, atom.arguments.size());
  RelationDeclaration named = numbered;
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < atom.arguments.size(); ++i) {
    std::string& name = named.columns[i].name.text;
    if (atom.arguments[i].form == Expression::Form::Variable) name = atom.arguments[i].name.text;
    if (!names.insert(name).second) return numbered;
  }
  return named;
}

}  // namespace

void declare_heads(Unit& unit) {
  syntax::Scope& scope = unit.tree.scope;
  std::set<std::string> declared;
  for (const RelationDeclaration& relation : scope.relations) declared.insert(relation.name.text);
  const std::size_t first = scope.relations.size();
  const auto declare_for = [&](const syntax::Atom& atom) {
    if (declared.insert(atom.name.text).second) scope.relations.push_back(modelled_on(atom));
  };

  // Rules come before facts, as they have names to give.
  for (const bool wants_facts : {false, true}) {
    for (const syntax::Rule& rule : scope.rules) {
      if (!rule.dominant && wants_facts == (rule.body.span.end == 0)) std::ranges::for_each(rule.heads, declare_for);
    }
  }
  for (const auto& [key, table] : scope.facts) {
    const auto& [name, arity] = key;
    if (declared.insert(name).second) {
      scope.relations.push_back(with_numbered_columns({name, table.names.front()}, arity));
    }
  }
  for (const syntax::Directive& directive : scope.directives) {
    if (directive.form != syntax::Directive::Form::Input || declared.contains(directive.relation.text)) continue;
    for (const syntax::Rule& rule : scope.rules) {
      walk(rule, [&](const syntax::Atom& atom) {
        if (atom.name.text == directive.relation.text) declare_for(atom);
      });
    }
  }
  if (scope.relations.size() == first) return;

  std::ranges::stable_sort(std::span(scope.relations).subspan(first), {},
                           [](const RelationDeclaration& relation) { return relation.name.span.begin; });
  infer_columns(unit, first);
}

}  // namespace warplog::frontend
