// Inlining makes variables and operations that were never written. Each has the kind of its column, of the other uses
// of its name, of the other side of its comparison, or of its operands.
#include <map>
#include <optional>
#include <string_view>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Expression;

/// Says whether any expression learnt its kind.
bool spread_kinds(syntax::Clause& clause, const Unit& unit) {
  bool changed = false;
  const auto learn = [&](std::optional<Kind>& kind, std::optional<Kind> known) {
    if (kind || !known) return;
    kind = known;
    changed = true;
  };

  walk(clause, [&](syntax::Atom& atom) {
    for (std::size_t column = 0; column < atom.arguments.size(); ++column) {
      learn(atom.arguments[column].kind, unit.column_type(atom.relation, column).kind);
    }
  });
  walk(clause, [&](syntax::Condition& condition) {
    if (condition.operands.empty()) return;
    learn(condition.operands[0].kind, condition.operands[1].kind);
    learn(condition.operands[1].kind, condition.operands[0].kind);
  });
  std::map<std::string_view, Kind> variables;
  walk(clause, [&](const Expression& expression) {
    if (expression.form == Expression::Form::Variable && expression.kind) {
      variables.emplace(expression.name.text, *expression.kind);
    }
  });
  walk(clause, [&](Expression& expression) {
    if (expression.form == Expression::Form::Operation) {
      for (const Expression& operand : expression.operands) learn(expression.kind, operand.kind);
    } else if (expression.form == Expression::Form::Variable && variables.contains(expression.name.text)) {
      learn(expression.kind, variables.at(expression.name.text));
    }
  });
  return changed;
}

bool is_complete(const syntax::Clause& clause) {
  bool all_known = true;
  walk(clause, [&](const Expression& expression) { all_known &= expression.kind.has_value(); });
  return all_known;
}

}  // namespace

void complete_kinds(Unit& unit) {
  for (syntax::Clause& clause : unit.clauses) {
    while (!is_complete(clause) && spread_kinds(clause, unit)) {
    }
  }
}

}  // namespace warplog::frontend
