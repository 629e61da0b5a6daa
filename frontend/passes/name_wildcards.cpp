// Soufflé aggregates over the rows of a lone atom, but over the distinct bindings of the named variables of any other
// body. Its `autoinc` numbers the rows of each atom that it scans. Programs rely on all of that.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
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
  return is_simple;
}

void name(Expression& wildcard, std::size_t& count) {
  wildcard.form = Expression::Form::Variable;
  wildcard.name = {tagged(tagged("_", 0), ++count), wildcard.span};
}

void name_counted(Expression& aggregate, std::size_t& count, Reporter& reporter) {
  const bool counts_rows = ranges_over_rows(aggregate);
  const auto name_or_warn = [&](Expression& part) {
    if (part.form != Expression::Form::Wildcard) return;
    if (counts_rows) {
      name(part, count);
    } else {
      reporter.warning("uncounted-wildcard", part.span,
                       fmt::format("this '{}' takes rows that differ only at this '_' as one", aggregate.name.text),
                       {"to take each of them, give the column a name, such as '_x'"});
    }
  };
  for (Condition& condition : aggregate.body) {
    if (!condition.is_positive_atom()) continue;
    for (Expression& argument : condition.atom.arguments) syntax::walk_scope(argument, name_or_warn);
  }
}

/// The variables whose values the rest of the rule needs. An equality that gives one its value only looks it up.
Names needed_beside(const Condition& atom, const syntax::Clause& clause) {
  Names needed;
  for (const Expression& argument : clause.head.arguments) needed.merge(all_variables(argument));
  for (const Condition& other : clause.body) {
    if (&other == &atom) continue;
    for (const Expression& argument : other.atom.arguments) needed.merge(all_variables(argument));
    for (const Expression& side : other.operands)
      if (!other.is_equality() || side.form != Expression::Form::Variable) needed.merge(all_variables(side));
  }
  return needed;
}

/// An atom is scanned if it binds a needed variable that no atom before it does, under any name.
void name_scanned(syntax::Clause& clause, std::size_t& count) {
  const auto is_variable = [](const Expression& side) { return side.form == Expression::Form::Variable; };
  std::vector<Condition> read;
  std::ranges::copy_if(clause.body, std::back_inserter(read), [&](const Condition& condition) {
    return condition.is_equality() && std::ranges::all_of(condition.operands, is_variable);
  });
  Names known;
  for (Condition& condition : clause.body) {
    if (!condition.is_positive_atom()) continue;
    read.push_back(condition);
    const Names before = std::exchange(known, bound_variables(read, {}, [](const auto&...) { return false; }));
    const auto is_new = [&](const std::string& name) { return known.contains(name) && !before.contains(name); };
    if (std::ranges::none_of(needed_beside(condition, clause), is_new)) continue;
    syntax::walk_scope(condition, [&](Expression& part) {
      if (part.form == Expression::Form::Wildcard) name(part, count);
    });
  }
}

}  // namespace

void name_wildcards(Unit& unit) {
  for (syntax::Clause& clause : unit.clauses) {
    std::size_t count = 0;
    bool has_autoinc = false;
    walk(clause, [&](Expression& expression) {
      has_autoinc |= expression.is_intrinsic("autoinc");
      const bool counts = expression.form == Expression::Form::UserAggregate ||
                          (expression.is_aggregate() && expression.name.text != "min" && expression.name.text != "max");
      if (counts) name_counted(expression, count, unit.reporter);
    });
    if (has_autoinc) name_scanned(clause, count);
  }
}

}  // namespace warplog::frontend
