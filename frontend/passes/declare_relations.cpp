#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>
#include <utility>

#include "frontend/passes/passes.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

bool names_representation(std::string_view qualifier) {
  constexpr std::array<std::string_view, 4> kRepresentations = {"brie", "btree", "btree_delete", "eqrel"};
  return std::ranges::count(kRepresentations, qualifier) > 0;
}

/// The qualifiers that only tune Soufflé are checked, and have no effect.
void check_qualifiers(const syntax::RelationDeclaration& declaration, Reporter& reporter) {
  std::set<std::string_view> seen;
  for (const auto& [qualifier, span] : declaration.qualifiers) {
    if (seen.contains(qualifier)) {
      reporter.error(span, fmt::format("the qualifier '{}' is given twice", qualifier));
    } else if (names_representation(qualifier) && std::ranges::any_of(seen, names_representation)) {
      reporter.error(span, "a relation can have only one of 'brie', 'btree', 'btree_delete' and 'eqrel'");
    }
    seen.insert(qualifier);
  }
}

bool has_qualifier(const syntax::RelationDeclaration& declaration, std::string_view qualifier) {
  return std::ranges::count(declaration.qualifiers, qualifier, &syntax::Name::text) > 0;
}

void check_equivalence(const syntax::RelationDeclaration& declaration, const Signature& signature, const Unit& unit) {
  const syntax::Name& name = declaration.name;
  if (declaration.columns.size() != 2) {
    unit.reporter.error(
        name.span, fmt::format("an 'eqrel' has 2 columns, and '{}' has {}", name.text, declaration.columns.size()));
  } else if (signature.is_sound && signature.columns[0] != signature.columns[1]) {
    unit.reporter.error(name.span,
                        fmt::format("the columns of an 'eqrel' have one type, and '{}' has {} and {}", name.text,
                                    declaration.columns[0].type.text, declaration.columns[1].type.text));
  }
}

std::vector<std::uint32_t> choice_domain(const std::vector<syntax::Name>& names,
                                         const syntax::RelationDeclaration& declaration, Reporter& reporter) {
  std::vector<std::string_view> columns;
  columns.reserve(declaration.columns.size());
  for (const syntax::Attribute& column : declaration.columns) columns.emplace_back(column.name.text);

  std::set<std::uint32_t> domain;
  for (const syntax::Name& name : names) {
    if (const auto found = std::ranges::find(columns, name.text); found != columns.end()) {
      domain.insert(static_cast<std::uint32_t>(found - columns.begin()));
    } else {
      reporter.error(name.span, fmt::format("'{}' has no column '{}'", declaration.name.text, name.text),
                     suggest(name.text, columns));
    }
  }
  return {domain.begin(), domain.end()};
}

/// For the column that comes next. What is missing has been reported.
void declare_lattice_column(const syntax::Name& type, Relation& relation, Signature& signature, const Unit& unit) {
  const auto column = static_cast<std::uint32_t>(relation.columns.size());
  for (const syntax::LatticeDeclaration& lattice : unit.tree.scope.lattices) {
    if (lattice.type.text != type.text) continue;
    signature.lattices[column] = &lattice;
    for (const auto& [key, value] : lattice.entries) {
      const auto functor = unit.functors.find(value.name.text);
      if (key.text == "Lub" && functor != unit.functors.end()) relation.lattice_joins[column] = functor->second.number;
    }
  }
}

void declare(const syntax::RelationDeclaration& declaration, Unit& unit) {
  const syntax::Name& name = declaration.name;
  const auto [entry, is_new] =
      unit.relation_ids.try_emplace(name.text, static_cast<RelationId>(unit.signatures.size()));
  if (!is_new) {
    unit.reporter.error(name.span, fmt::format("relation '{}' is declared twice", name.text),
                        {"it is first declared at " + unit.sources.where(unit.signatures[entry->second].declaration)});
    return;
  }
  if (declaration.columns.size() > kMaxArity) {
    unit.reporter.error(name.span, fmt::format("'{}' has {} columns, and at most {} are supported", name.text,
                                               declaration.columns.size(), kMaxArity));
  }

  Relation relation{.name = name.text, .position = unit.sources.position(name.span)};
  Signature signature{.declaration = name.span};
  std::set<std::string_view> column_names;
  for (const syntax::Attribute& column : declaration.columns) {
    if (!column_names.insert(column.name.text).second) {
      unit.reporter.error(column.name.span,
                          fmt::format("'{}' has two columns named '{}'", name.text, column.name.text));
    }
    const std::optional<TypeId> type = unit.find_sound_type(column.type);
    if (!type) {
      signature.is_sound = false;
      continue;
    }
    if (column.is_lattice) declare_lattice_column(column.type, relation, signature, unit);
    signature.columns.push_back(*type);
    relation.columns.push_back(unit.make_column(column.name.text, *type));
  }

  relation.is_equivalence = has_qualifier(declaration, "eqrel");
  if (relation.is_equivalence) check_equivalence(declaration, signature, unit);
  if (has_qualifier(declaration, "btree_delete") && declaration.columns.empty() && !declaration.delta_of) {
    unit.reporter.error(name.span, fmt::format("'{}' has no columns, and cannot be 'btree_delete'", name.text));
  }
  for (const std::vector<syntax::Name>& names : declaration.choice_domains) {
    relation.choice_domains.push_back(choice_domain(names, declaration, unit.reporter));
  }
  if (!signature.lattices.empty() && (relation.is_equivalence || !relation.choice_domains.empty())) {
    unit.reporter.error(
        name.span, fmt::format("'{}' has a lattice, and cannot be an 'eqrel' or have a 'choice-domain'", name.text));
  }
  unit.program.relations.push_back(std::move(relation));
  unit.signatures.push_back(std::move(signature));
}

/// It has the columns of the relation that it watches, and one for the round in which each row came.
void declare_delta(const syntax::Name& name, const syntax::Name& watched, Unit& unit) {
  const RelationId id = unit.relation_ids.at(name.text);
  const std::optional<RelationId> source = unit.find_relation(watched);
  Signature& signature = unit.signatures[id];
  signature.is_sound = source && unit.signatures[*source].is_sound;
  if (!source) return;

  constexpr auto kUnsigned = static_cast<TypeId>(Kind::Unsigned);
  signature.delta_of = source;
  signature.columns = unit.signatures[*source].columns;
  signature.columns.push_back(kUnsigned);
  std::vector<Column>& columns = unit.program.relations[id].columns;
  columns = unit.program.relations[*source].columns;
  columns.push_back(unit.make_column("<iteration>", kUnsigned));
}

/// Gives each `debug_delta` its columns, once all that it could watch are declared.
void declare_deltas(Unit& unit) {
  std::set<std::string_view> deltas;
  for (const syntax::RelationDeclaration& declaration : unit.tree.scope.relations) {
    if (declaration.delta_of) deltas.insert(declaration.name.text);
  }
  for (const syntax::RelationDeclaration& declaration : unit.tree.scope.relations) {
    if (!declaration.delta_of) continue;
    const syntax::Name& watched = *declaration.delta_of;
    if (deltas.contains(watched.text)) {
      unit.reporter.error(watched.span, fmt::format("'{}' is a 'debug_delta' itself", watched.text));
    }
    declare_delta(declaration.name, watched, unit);
  }
}

}  // namespace

void declare_relations(Unit& unit) {
  for (const syntax::RelationDeclaration& declaration : unit.tree.scope.relations) {
    declare(declaration, unit);
    check_qualifiers(declaration, unit.reporter);
  }
  declare_deltas(unit);
}

}  // namespace warplog::frontend
