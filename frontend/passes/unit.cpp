#include "frontend/passes/unit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontend/print.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

template <typename Entry>
const Entry* find(const std::map<std::string, Entry, std::less<>>& entries, const syntax::Name& name,
                  std::string_view what, Reporter& reporter) {
  if (const auto found = entries.find(name.text); found != entries.end()) return &found->second;
  if (reporter.is_full()) return nullptr;

  std::vector<std::string_view> candidates;
  candidates.reserve(entries.size());
  for (const auto& [candidate, entry] : entries) {
    if (!candidate.starts_with(kHiddenMark)) candidates.emplace_back(candidate);
  }
  reporter.error(name.span, fmt::format("{} '{}' is not declared", what, name.text), suggest(name.text, candidates));
  return nullptr;
}

bool check_arity(const syntax::Expression& use, std::size_t declared, std::string_view noun, Reporter& reporter) {
  if (use.operands.size() == declared) return true;
  reporter.error(use.span, fmt::format("'{}' has {}, but is given {}", use.name.text, counted(declared, noun),
                                       counted(use.operands.size(), "argument")));
  return false;
}

}  // namespace

bool Unit::check_name(const syntax::Expression& expression) const {
  using syntax::Expression;
  switch (expression.form) {
    case Expression::Form::Branch: {
      const Constructor* constructor = find_constructor(expression.name);
      return constructor != nullptr && check_arity(expression, constructor->fields.size(), "field", reporter);
    }
    case Expression::Form::UserFunctor: {
      const FunctorSignature* functor = find_functor(expression.name);
      return functor != nullptr && check_arity(expression, functor->parameters.size(), "parameter", reporter);
    }
    case Expression::Form::UserAggregate: {
      const FunctorSignature* functor = find_functor(expression.name);
      if (functor == nullptr) return false;
      if (functor->parameters.size() == 2) return true;
      reporter.error(expression.name.span,
                     fmt::format("to aggregate, '{}' must take the result so far and a value", expression.name.text));
      return false;
    }
    case Expression::Form::Cast:
      return find_sound_type(expression.name).has_value();
    default:
      return true;
  }
}

std::optional<TypeId> Unit::find_type(const syntax::Name& name) const {
  const TypeId* id = find(type_ids, name, "type", reporter);
  return id != nullptr ? std::optional(*id) : std::nullopt;
}

std::optional<TypeId> Unit::find_sound_type(const syntax::Name& name) const {
  const std::optional<TypeId> id = find_type(name);
  return id && !types.types[*id].extent.empty() ? id : std::nullopt;
}

const Constructor* Unit::find_constructor(const syntax::Name& name) const {
  return find(constructors, name, "branch", reporter);
}

const FunctorSignature* Unit::find_functor(const syntax::Name& name) const {
  return find(functors, name, "functor", reporter);
}

std::optional<RelationId> Unit::find_relation(const syntax::Name& name) const {
  const RelationId* id = find(relation_ids, name, "relation", reporter);
  return id != nullptr ? std::optional(*id) : std::nullopt;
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

std::vector<RelationId> Unit::outputs() const {
  std::vector<RelationId> relations;
  for (const Directive& directive : program.directives) {
    if (directive.action != Directive::Action::Input) relations.push_back(directive.relation);
  }
  return relations;
}

std::string Unit::describe_column(RelationId relation, std::size_t column) const {
  const Relation& declared = program.relations[relation];
  if (declared.name.starts_with(kHiddenMark)) return fmt::format("'{}' elsewhere", declared.columns[column].name);
  return fmt::format("column '{}' of '{}'", declared.columns[column].name, declared.name);
}

Column Unit::make_column(std::string name, TypeId type) const {
  const Type& root = types.root_of(types.types[type]);
  return {std::move(name), root.kind, root.value_type};
}

void Unit::report_misfit(const Constant& constant, const std::string& place, const Type& type) const {
  const bool is_range =
      constant.form == Constant::Form::Integer && TypeSystem::is_primitive(type) && type.kind != Kind::Symbol;
  reporter.error(constant.span,
                 fmt::format("{} is {} {}", quote(sources.text(constant.span)),
                             is_range ? "out of the range of" : "not of type", types.root_of(type).name),
                 {fmt::format("{} has type {}", place, type.name)});
}

bool Unit::is_recursive(const syntax::Clause& clause) const {
  return std::ranges::any_of(clause.body, [&](const syntax::Condition& condition) {
    return condition.is_positive_atom() &&
           signatures[condition.atom.relation].component == signatures[clause.head.relation].component;
  });
}

}  // namespace warplog::frontend
