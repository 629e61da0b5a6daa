#include "frontend/passes/unit.hpp"

#include <fmt/format.h>

#include "frontend/print.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

template <typename Id>
std::optional<Id> find(const std::map<std::string, Id, std::less<>>& ids, const syntax::Name& name,
                       std::string_view what, Reporter& reporter) {
  if (const auto found = ids.find(name.text); found != ids.end()) return found->second;
  if (reporter.is_full()) return std::nullopt;

  std::vector<std::string_view> candidates;
  candidates.reserve(ids.size());
  for (const auto& [candidate, id] : ids) candidates.emplace_back(candidate);
  reporter.error(name.span, fmt::format("{} '{}' is not declared", what, name.text), suggest(name.text, candidates));
  return std::nullopt;
}

}  // namespace

std::optional<TypeId> Unit::find_type(const syntax::Name& name) const { return find(type_ids, name, "type", reporter); }

std::optional<RelationId> Unit::find_relation(const syntax::Name& name) const {
  return find(relation_ids, name, "relation", reporter);
}

std::optional<RelationId> Unit::find_relation(const syntax::Name& name, std::size_t arity) const {
  const std::optional<RelationId> relation = find_relation(name);
  if (!relation || !signatures[*relation].is_sound) return std::nullopt;

  const Signature& signature = signatures[*relation];
  if (signature.columns.size() == arity) return relation;
  reporter.error(name.span,
                 fmt::format("'{}' has {}, but is given {}", name.text, counted(signature.columns.size(), "column"),
                             counted(arity, "argument")),
                 {"it is declared at " + sources.where(signature.declaration)});
  return std::nullopt;
}

const Type& Unit::column_type(RelationId relation, std::size_t column) const {
  return types.types[signatures[relation].columns[column]];
}

std::string Unit::describe_column(RelationId relation, std::size_t column) const {
  const Relation& declared = program.relations[relation];
  return fmt::format("column '{}' of '{}'", declared.columns[column].name, declared.name);
}

void Unit::report_misfit(const Constant& constant, RelationId relation, std::size_t column) const {
  const Type& type = column_type(relation, column);
  const bool is_range = constant.form == Constant::Form::Integer && type.kind != Kind::Symbol;
  reporter.error(constant.span,
                 fmt::format("{} is {} {}", quote(sources.text(constant.span)),
                             is_range ? "out of the range of" : "not of type", spelling(type.kind)),
                 {fmt::format("{} has type {}", describe_column(relation, column), type.name)});
}

}  // namespace warplog::frontend
