// Soufflé aggregates over the rows of a lone atom, but over the distinct bindings of the named variables of any other
// body. Programs rely on both.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "frontend/passes/bindings.hpp"
#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

/// Whether the body is one positive atom that repeats no variable, with no more than tests and computations beside it.
bool ranges_over_rows(const Expression& aggregate) {
  const std::vector<Condition>& body = aggregate.body;
  if (std::ranges::count_if(body, &Condition::is_positive_atom) != 1) return false;

  bool is_simple = true;
  walk(aggregate, [&](const Expression& part) {
    if (&part != &aggregate && (part.is_aggregate() || part.is_intrinsic("range"))) is_simple = false;
  });
  Names columns;
  walk(*std::ranges::find_if(body, &Condition::is_positive_atom), [&](const Expression& part) {
    if (part.form == Expression::Form::Variable && !columns.insert(part.name.text).second) is_simple = false;
  });
  const auto is_column = [&](const Expression& side) {
    return side.form == Expression::Form::Variable && columns.contains(side.name.text);
  };
  return is_simple && std::ranges::none_of(body, [&](const Condition& condition) {
           return condition.is_equality() && std::ranges::all_of(condition.operands, is_column);
         });
}

void name_counted(Expression& aggregate, std::size_t& count, Reporter& reporter) {
  const bool counts_rows = ranges_over_rows(aggregate);
  for (Condition& condition : aggregate.body) {
    if (!condition.is_positive_atom()) continue;
    for (Expression& argument : condition.atom.arguments) {
      if (argument.form == Expression::Form::Wildcard && !counts_rows) {
        reporter.warning("uncounted-wildcard", argument.span,
                         fmt::format("this '{}' takes rows that differ only at this '_' as one", aggregate.name.text),
                         {"to take each of them, give the column a name, such as '_x'"});
        continue;
      }
      syntax::walk_scope(argument, [&](Expression& part) {
        if (part.form != Expression::Form::Wildcard) return;
        part.form = Expression::Form::Variable;
        part.name = {tagged(tagged("_", 0), ++count), part.span};
      });
    }
  }
}

}  // namespace

void name_wildcards(Unit& unit) {
  for (syntax::Clause& clause : unit.clauses) {
    std::size_t count = 0;
    walk(clause, [&](Expression& expression) {
      const bool counts = expression.form == Expression::Form::UserAggregate ||
                          (expression.is_aggregate() && expression.name.text != "min" && expression.name.text != "max");
      if (counts) name_counted(expression, count, unit.reporter);
    });
  }
}

}  // namespace warplog::frontend
