#include <fmt/format.h>

#include <optional>
#include <utility>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

using syntax::Expression;

bool check_arity(const Expression& use, std::size_t declared, std::string_view noun, Reporter& reporter) {
  if (use.operands.size() == declared) return true;
  reporter.error(use.span, fmt::format("'{}' has {}, but is given {}", use.name.text, counted(declared, noun),
                                       counted(use.operands.size(), "argument")));
  return false;
}

bool check_name(const Expression& expression, const Unit& unit) {
  switch (expression.form) {
    case Expression::Form::Branch: {
      const Constructor* constructor = unit.find_constructor(expression.name);
      return constructor != nullptr && check_arity(expression, constructor->fields.size(), "field", unit.reporter);
    }
    case Expression::Form::UserFunctor: {
      const FunctorSignature* functor = unit.find_functor(expression.name);
      return functor != nullptr && check_arity(expression, functor->parameters.size(), "parameter", unit.reporter);
    }
    case Expression::Form::UserAggregate: {
      const FunctorSignature* functor = unit.find_functor(expression.name);
      if (functor == nullptr) return false;
      if (functor->parameters.size() == 2) return true;
      unit.reporter.error(
          expression.name.span,
          fmt::format("to aggregate, '{}' must take the result so far and a value", expression.name.text));
      return false;
    }
    case Expression::Form::Cast:
      return unit.find_sound_type(expression.name).has_value();
    default:
      return true;
  }
}

bool resolve(syntax::Clause& clause, const Unit& unit) {
  bool all_found = true;
  walk(clause, [&](syntax::Atom& atom) {
    if (clause.subsumes && &atom == &clause.head) return;
    const std::optional<RelationId> relation = unit.find_relation(atom.name, atom.arguments.size());
    atom.relation = relation.value_or(0);
    all_found &= relation.has_value();
  });
  if (clause.subsumes) clause.head.relation = clause.body.front().atom.relation;
  walk(clause, [&](const Expression& expression) { all_found &= check_name(expression, unit); });
  return all_found;
}

}  // namespace

void resolve_atoms(Unit& unit) {
  for (syntax::Clause& clause : std::exchange(unit.clauses, {})) {
    if (resolve(clause, unit)) unit.clauses.push_back(std::move(clause));
  }
}

}  // namespace warplog::frontend
