#include <fmt/format.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

using syntax::Clause;
using syntax::Condition;
using syntax::Expression;
using Names = std::set<std::string_view>;

bool is_variable(const Expression& expression) { return expression.form == Expression::Form::Variable; }

bool has_value(const Expression& expression, const Names& bound) {
  bool all_bound = true;
  walk(expression, [&](const Expression& part) {
    if (is_variable(part) && !bound.contains(part.name.text)) all_bound = false;
  });
  return all_bound;
}

/// A variable is bound by standing alone in a positive atom, or alone on one side of `=` when the other has a value.
Names bound_variables(const Clause& clause) {
  Names bound;
  for (const Condition& condition : clause.body) {
    if (condition.form != Condition::Form::Atom || condition.negated) continue;
    for (const Expression& argument : condition.atom.arguments) {
      if (is_variable(argument)) bound.insert(argument.name.text);
    }
  }

  const auto bind = [&](const Expression& target, const Expression& source) {
    return is_variable(target) && has_value(source, bound) && bound.insert(target.name.text).second;
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (const Condition& condition : clause.body) {
      if (condition.form != Condition::Form::Comparison || condition.comparator != Comparator::Equal) continue;
      const std::vector<Expression>& sides = condition.operands;
      if (bind(sides[0], sides[1]) || bind(sides[1], sides[0])) grew = true;
    }
  }
  return bound;
}

bool is_fact(const Clause& clause) { return clause.body.size() == 1 && clause.body[0].form == Condition::Form::True; }

void check_variables(const Clause& clause, Reporter& reporter) {
  const Names bound = bound_variables(clause);
  Names reported;
  walk(clause, [&](const Expression& expression) {
    const std::string& name = expression.name.text;
    if (!is_variable(expression) || bound.contains(name) || !reported.insert(name).second) return;
    if (is_fact(clause)) {
      reporter.error(expression.span, fmt::format("a fact cannot hold the variable '{}'", name),
                     {fmt::format("a symbol is written in quotes: \"{}\"", name)});
      return;
    }
    std::vector<std::string> notes = suggest(name, {bound.begin(), bound.end()});
    if (notes.empty())
      notes.emplace_back("it must be an argument of a positive atom, or equal to something that is bound");
    reporter.error(expression.span, fmt::format("variable '{}' is not bound", name), std::move(notes));
  });
}

void check_wildcards(const Clause& clause, Reporter& reporter) {
  const auto refuse_among = [&](const std::vector<Expression>& expressions, std::string_view place) {
    for (const Expression& expression : expressions) {
      if (expression.form == Expression::Form::Wildcard) {
        reporter.error(expression.span, fmt::format("'_' has no value, so it cannot stand in {}", place));
      }
    }
  };
  refuse_among(clause.head.arguments, is_fact(clause) ? "a fact" : "the head of a rule");
  walk(clause, [&](const Condition& condition) { refuse_among(condition.operands, "a comparison"); });
  walk(clause, [&](const Expression& expression) { refuse_among(expression.operands, "a computation"); });
}

}  // namespace

void check_safety(Unit& unit) {
  for (const Clause& clause : unit.clauses) {
    check_variables(clause, unit.reporter);
    check_wildcards(clause, unit.reporter);
  }
}

}  // namespace warplog::frontend
