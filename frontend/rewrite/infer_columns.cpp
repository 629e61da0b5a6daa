// Every use of a column narrows the kinds that it can have, and every value that a rule gives it widens its type, to
// the least that is declared. The passes then check the declarations like any others, and report whatever does not fit.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/passes/passes.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::RelationDeclaration;

constexpr auto kAnyRecord = static_cast<TypeId>(Kind::Record);

/// The declarations, and the rules that mention an open relation.
syntax::Scope excerpt(const syntax::Scope& scope, std::span<const RelationDeclaration> open) {
  std::set<std::string_view> names;
  for (const RelationDeclaration& relation : open) names.insert(relation.name.text);
  syntax::Scope part{.types = scope.types, .relations = scope.relations, .functors = scope.functors};
  for (const syntax::Rule& rule : scope.rules) {
    bool mentions = false;
    walk(rule, [&](const syntax::Atom& atom) { mentions |= names.contains(atom.name.text); });
    if (mentions) part.rules.push_back(rule);
  }
  return part;
}

class ColumnInference {
 public:
  ColumnInference(const Unit& unit, std::span<const RelationDeclaration> open)
      : reporter_(unit.sources), trial_{.sources = unit.sources, .reporter = reporter_} {
    reporter_.silence("all");
    trial_.tree.scope = excerpt(unit.tree.scope, open);
    declare_all(trial_);
    expand_rules(trial_);
    resolve_atoms(trial_);
    scope_aggregates(trial_);

    declared_count_ = static_cast<TypeId>(types().size());
    for (const RelationDeclaration& relation : open) open_columns(relation, unit.tree.scope);
    learn_all(false);
    learn_all(true);
    for (auto& [id, columns] : open_) {
      for (std::size_t column = 0; column < columns.size(); ++column) {
        TypeId& type = trial_.signatures[id].columns[column];
        if (!types()[type].is_open) continue;
        const TypeSet& possible = types()[type].extent;
        type = possible == trial_.types.everything ? guess(id) : preferred(possible).value_or(type);
      }
    }
    learn_all(true);
  }

  /// Null for a record of which nothing tells the type.
  [[nodiscard]] const Type* type_of(const RelationDeclaration& relation, std::size_t column) const {
    const Type& type = trial_.column_type(trial_.relation_ids.at(relation.name.text), column);
    return type.is_open ? nullptr : &type;
  }

 private:
  std::vector<Type>& types() { return trial_.types.types; }

  void open_columns(const RelationDeclaration& relation, const syntax::Scope& scope) {
    const RelationId id = trial_.relation_ids.at(relation.name.text);
    std::vector<TypeId>& columns = trial_.signatures[id].columns;
    for (TypeId& column : columns) {
      column = static_cast<TypeId>(types().size());
      types().push_back({.extent = trial_.types.everything, .root = column, .is_open = true});
    }
    open_[id] = columns;
    for (const syntax::Directive& directive : scope.directives) {
      if (directive.form == syntax::Directive::Form::Input && directive.relation.text == relation.name.text)
        inputs_.insert(id);
    }

    const auto table = scope.facts.find({relation.name.text, columns.size()});
    if (table == scope.facts.end()) return;
    const std::vector<Constant>& constants = table->second.constants;
    for (std::size_t i = 0; i < constants.size(); ++i) {
      TypeSet possible;
      for (const Kind kind : kKinds) {
        if (constants[i].as(kind)) possible |= trial_.types.of_kind(kind);
      }
      narrow(columns[i % columns.size()], possible);
    }
  }

  void learn_all(bool prefers_floats) {
    for (bool learnt = true; learnt;) {
      learnt = false;
      for (syntax::Clause& clause : trial_.clauses) {
        for (const Finding& finding : probe_types(trial_, clause, prefers_floats)) learnt |= learn(finding, clause);
      }
    }
  }

  bool learn(const Finding& finding, const syntax::Clause& clause) {
    const auto columns = open_.find(finding.atom->relation);
    if (columns == open_.end() || finding.types.empty()) return false;
    const TypeId open = columns->second[finding.column];
    const TypeSet roots = whole_roots(finding.types);
    const bool narrowed = narrow(open, roots);
    const bool has_type = finding.is_declared || roots != finding.types;
    if (finding.atom != &clause.head || !has_type || !types()[open].extent.intersects(roots)) return narrowed;

    TypeId& type = trial_.signatures[columns->first].columns[finding.column];
    TypeSet held = finding.types;
    if (type != open) held |= types()[type].extent;
    const TypeId wider = least_holding(held).value_or(type);
    return std::exchange(type, wider) != wider || narrowed;
  }

  /// Says whether that changed anything. What contradicts earlier uses does not.
  bool narrow(TypeId open, const TypeSet& allowed) {
    TypeSet& possible = types()[open].extent;
    if (allowed.includes(possible) || !allowed.intersects(possible)) return false;
    possible = possible & allowed;
    return true;
  }

  TypeSet whole_roots(const TypeSet& set) {
    TypeSet roots = set;
    for (TypeId id = 0; id < declared_count_; ++id) {
      const Type& type = types()[id];
      if (id != kAnyRecord && type.root == id && type.extent.intersects(set)) roots |= type.extent;
    }
    return roots;
  }

  std::optional<TypeId> least_holding(const TypeSet& set) {
    std::optional<TypeId> least;
    for (TypeId id = 0; id < declared_count_; ++id) {
      const TypeSet& extent = types()[id].extent;
      if (id == kAnyRecord || !extent.includes(set)) continue;
      if (!least || (types()[*least].extent.includes(extent) && types()[*least].extent != extent)) least = id;
    }
    return least;
  }

  /// For a column of which nothing is known. If a file fills it, symbols hold whatever comes. Otherwise a recursive
  /// rule has come first, and the neighbouring columns are the best hint.
  TypeId guess(RelationId id) {
    if (inputs_.contains(id)) return static_cast<TypeId>(Kind::Symbol);
    for (const TypeId column : open_.at(id)) {
      if (types()[column].extent == trial_.types.everything) continue;
      if (const std::optional<TypeId> type = preferred(types()[column].extent)) return *type;
    }
    return static_cast<TypeId>(Kind::Symbol);
  }

  /// As for a literal.
  std::optional<TypeId> preferred(const TypeSet& possible) {
    for (const Kind kind : kKinds) {
      if (possible.intersects(trial_.types.of_kind(kind))) return static_cast<TypeId>(kind);
    }
    return least_holding(possible);
  }

  Reporter reporter_;  ///< Never shown: the passes find the same errors again.
  Unit trial_;
  TypeId declared_count_ = 0;
  std::set<RelationId> inputs_;
  std::map<RelationId, std::vector<TypeId>> open_;  ///< For each column, the type that holds what it can still be.
};

}  // namespace

void infer_columns(Unit& unit, std::size_t first) {
  const std::span open = std::span(unit.tree.scope.relations).subspan(first);
  for (RelationDeclaration& relation : open) {
    for (syntax::Attribute& column : relation.columns) column.type = {"symbol", column.name.span};
  }
  const ColumnInference inference(unit, open);
  for (RelationDeclaration& relation : open) {
    for (std::size_t i = 0; i < relation.columns.size(); ++i) {
      syntax::Attribute& column = relation.columns[i];
      if (const Type* type = inference.type_of(relation, i)) {
        column.type.text = type->name;
        continue;
      }
      const std::string place = unit.is_query ? fmt::format("'{}'", column.name.text)
                                              : fmt::format("column {} of '{}'", i + 1, relation.name.text);
      unit.reporter.error(column.name.span, fmt::format("nothing says which type of record {} is", place),
                          {"give the record a declared type: as([...], Type)"});
    }
  }
}

}  // namespace warplog::frontend
