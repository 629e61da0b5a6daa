#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

class Flattener {
 public:
  Rule run(const syntax::Clause& clause, Position position) && {
    // The user's variables are numbered first, so that fresh ones can avoid their names.
    walk(clause, [&](const Expression& expression) {
      if (expression.form == Expression::Form::Variable && !ids_.contains(expression.name.text)) {
        ids_.emplace(expression.name.text, add_variable(expression.name.text, expression.kind));
      }
    });
    for (const Condition& condition : clause.body) add(condition);
    rule_.head = flatten(clause.head);
    rule_.position = std::move(position);
    return std::move(rule_);
  }

 private:
  void add(const Condition& condition) {
    if (condition.form == Condition::Form::Atom) {
      (condition.negated ? rule_.body.negations : rule_.body.atoms).push_back(flatten(condition.atom));
    } else if (condition.form == Condition::Form::Comparison) {
      const std::vector<Expression>& sides = condition.operands;
      rule_.body.comparisons.push_back({condition.comparator, sides[0].kind, flatten(sides[0]), flatten(sides[1])});
    }
  }

  Atom flatten(const syntax::Atom& atom) {
    Atom flat{.relation = atom.relation};
    for (const Expression& argument : atom.arguments) flat.terms.push_back(flatten(argument));
    return flat;
  }

  Term flatten(const Expression& expression) {
    switch (expression.form) {
      case Expression::Form::Variable:
        return Term::of_variable(ids_.at(expression.name.text));
      case Expression::Form::Wildcard:
        return Term::wildcard();
      case Expression::Form::Constant:
        return Term::of_constant(expression.kind, expression.constant.as(expression.kind).value());
      default:
        return flatten_operation(expression);
    }
  }

  /// More than two operands are folded from the left.
  Term flatten_operation(const Expression& operation) {
    Term result = flatten(operation.operands.front());
    if (operation.operands.size() == 1) return compute(operation, {result});
    for (std::size_t i = 1; i < operation.operands.size(); ++i) {
      result = compute(operation, {result, flatten(operation.operands[i])});
    }
    return result;
  }

  Term compute(const Expression& operation, std::vector<Term> arguments) {
    const VariableId result = add_variable(fresh_name(), operation.kind);
    rule_.body.computations.push_back({operation.op, operation.kind, result, std::move(arguments)});
    return Term::of_variable(result);
  }

  std::string fresh_name() {
    while (true) {
      std::string name = fmt::format("_{}", ++fresh_count_);
      if (!ids_.contains(name)) return name;
    }
  }

  VariableId add_variable(std::string name, Kind kind) {
    rule_.variables.push_back({std::move(name), kind});
    return static_cast<VariableId>(rule_.variables.size() - 1);
  }

  Rule rule_;
  std::map<std::string_view, VariableId> ids_;
  std::size_t fresh_count_ = 0;
};

bool is_false(const Condition& condition) { return condition.form == Condition::Form::True && condition.negated; }

}  // namespace

void flatten_clauses(Unit& unit) {
  for (const syntax::Clause& clause : unit.clauses) {
    if (std::ranges::any_of(clause.body, is_false)) continue;
    unit.program.rules.push_back(Flattener().run(clause, unit.sources.position(clause.span)));
  }
}

}  // namespace warplog::frontend
