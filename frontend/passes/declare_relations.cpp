#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>
#include <utility>

#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

constexpr std::size_t kMaxArity = 64;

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
    const std::optional<TypeId> type = unit.find_type(column.type);
    if (!type || unit.types.types[*type].extent.empty()) {
      signature.is_sound = false;
      continue;
    }
    signature.columns.push_back(*type);
    relation.columns.push_back({column.name.text, unit.types.types[*type].kind});
  }
  unit.program.relations.push_back(std::move(relation));
  unit.signatures.push_back(std::move(signature));
}

}  // namespace

void declare_relations(Unit& unit) {
  for (const syntax::RelationDeclaration& declaration : unit.tree.scope.relations) {
    declare(declaration, unit);
    check_qualifiers(declaration, unit.reporter);
  }
}

}  // namespace warplog::frontend
