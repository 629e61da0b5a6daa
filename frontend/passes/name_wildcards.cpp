// Soufflé aggregates over the rows of a lone atom, but over the distinct bindings of the named variables of any other
// body. Its `autoinc` numbers the rows of each atom that it scans. Programs rely on all of that.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "frontend/passes/bindings.hpp"
#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

bool is_written_alike(const Expression& left, const Expression& right) {
  const auto head = [](const Expression& of) {
    return std::tie(of.form, of.op, of.name.text, of.constant.form, of.constant.negative, of.constant.bits);
  };
  return head(left) == head(right) && !left.is_aggregate() &&
         std::ranges::equal(left.operands, right.operands, is_written_alike);
}

/// An atom that is written twice is still a lone one.
void drop_repeated_atoms(std::vector<Condition>& body) {
  const auto first = std::ranges::find_if(body, &Condition::is_positive_atom);
  if (first == body.end()) return;
  const auto repeats = std::ranges::remove_if(first + 1, body.end(), [&](const Condition& later) {
    return later.is_positive_atom() && later.atom.relation == first->atom.relation &&
           std::ranges::equal(later.atom.arguments, first->atom.arguments, is_written_alike);
  });
  body.erase(repeats.begin(), repeats.end());
}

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
  drop_repeated_atoms(aggregate.body);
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

/// An atom is scanned if it has a variable that no atom before it has.
void name_scanned(std::vector<Condition>& body, std::size_t& count) {
  Names known;
  for (Condition& condition : body) {
    if (!condition.is_positive_atom()) continue;
    const std::size_t before = known.size();
    add_variables(condition, known);
    if (known.size() == before) continue;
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
    if (has_autoinc) name_scanned(clause.body, count);
  }
}

}  // namespace warplog::frontend
