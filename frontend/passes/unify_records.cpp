// `[x, 1] = [2, y]` binds both variables, though neither side has a value that the other could be matched against.
#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "frontend/passes/bindings.hpp"
#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

bool is_wildcard(const Expression& expression) { return expression.form == Expression::Form::Wildcard; }

/// Adds the equalities of the fields, or of theirs.
void split(Expression left, Expression right, Span span, std::vector<Condition>& body) {
  if (is_wildcard(left) || is_wildcard(right)) return;
  if (!left.is_compound() || left.form != right.form) {
    body.push_back(equate(std::move(left), std::move(right), span));
  } else if (left.form == Expression::Form::Branch && left.name.text != right.name.text) {
    // It cannot hold, but stays as it is for the sake of the variables that it binds.
    body.push_back(equate(std::move(left), std::move(right), span));
  } else {
    for (std::size_t i = 0; i < std::min(left.operands.size(), right.operands.size()); ++i) {
      split(std::move(left.operands[i]), std::move(right.operands[i]), span, body);
    }
  }
}

bool has_compound_side(const Condition& condition) {
  return condition.is_equality() && std::ranges::any_of(condition.operands, &Expression::is_compound);
}

void split_all(std::vector<Condition>& body) {
  for (Condition& condition : std::exchange(body, {})) {
    if (has_compound_side(condition)) {
      split(std::move(condition.operands[0]), std::move(condition.operands[1]), condition.span, body);
    } else {
      body.push_back(std::move(condition));
    }
  }
}

bool is_pattern(const Expression& expression) {
  return expression.is_compound() ? std::ranges::all_of(expression.operands, is_pattern) : expression.operands.empty();
}

/// Finds an unbound variable that is equated with a record, and equates that with all else that the variable equals.
bool match_one(std::vector<Condition>& body, Names& done) {
  const Names bound = bound_variables(body, {}, [](const Expression&, const Names&) { return true; });
  for (const Condition& definition : body) {
    if (!has_compound_side(definition)) continue;
    const std::size_t side = definition.operands[0].is_compound() ? 1 : 0;
    const Expression& variable = definition.operands[side];
    const Expression& record = definition.operands[1 - side];
    const std::string& name = variable.name.text;
    if (variable.form != Expression::Form::Variable || bound.contains(name) || !is_pattern(record)) continue;
    if (all_variables(record).contains(name) || !done.insert(name).second) continue;

    // The definition stays, and binds the variable once the record's fields are bound.
    std::vector<Condition> implied;
    for (const Condition& other : body) {
      if (&other == &definition || !other.is_equality()) continue;
      for (std::size_t i = 0; i < 2; ++i) {
        const Expression& operand = other.operands[i];
        if (operand.form == Expression::Form::Variable && operand.name.text == name &&
            is_pattern(other.operands[1 - i])) {
          split(record, other.operands[1 - i], other.span, implied);
        }
      }
    }
    std::ranges::move(implied, std::back_inserter(body));
    return true;
  }
  return false;
}

void unify(std::vector<Condition>& body) {
  if (std::ranges::none_of(body, has_compound_side)) return;
  split_all(body);
  for (Names done; match_one(body, done);) {
  }
}

}  // namespace

void unify_records(Unit& unit) {
  for (syntax::Clause& clause : unit.clauses) {
    unify(clause.body);
    walk(clause, [](Expression& expression) { unify(expression.body); });
  }
}

}  // namespace warplog::frontend
