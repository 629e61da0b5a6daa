#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/passes/bindings.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

using syntax::Clause;
using syntax::Condition;
using syntax::Expression;

bool is_fact(const Clause& clause) {
  return clause.body.size() == 1 && clause.body[0].form == Condition::Form::True && clause.body[0].span.end == 0;
}

class SafetyCheck {
 public:
  SafetyCheck(const Clause& clause, Reporter& reporter) : clause_(clause), reporter_(reporter) {}

  void run() && {
    check_scope(clause_.body, clause_.head.arguments, is_fact(clause_) ? "a fact" : "the head of a rule", {});
    if (!is_fact(clause_)) return;
    walk(clause_, [&](const Expression& expression) {
      if (expression.is_intrinsic("autoinc") || expression.is_intrinsic("recursive_iteration_cnt")) {
        reporter_.error(expression.span, fmt::format("a fact cannot hold '{}'", expression.name.text));
      }
    });
  }

 private:
  /// `results` are the head's arguments, or an aggregate's value.
  void check_scope(const std::vector<Condition>& body, const std::vector<Expression>& results, std::string_view place,
                   const Names& inherited) {
    Names visible = inherited;
    add_variables(results, visible);
    add_variables(body, visible);
    const AggregateTest is_ready = [&](const Expression& aggregate, const Names& bound) {
      return std::ranges::all_of(all_variables(aggregate), [&](const std::string& name) {
        return bound.contains(name) || !visible.contains(name);
      });
    };
    const Names bound = bound_variables(body, inherited, is_ready);

    const auto check = [&](const Expression& expression) {
      if (expression.is_aggregate()) check_scope(expression.body, expression.operands, "an aggregate's value", visible);
      if (expression.form == Expression::Form::Variable && !bound.contains(expression.name.text)) {
        report_unbound(expression, bound, &body == &clause_.body);
      }
    };
    syntax::walk_scope(results, check);
    syntax::walk_scope(body, check);

    for (const Expression& result : results) check_wildcards(result, place);
    for (const Condition& condition : body) check_wildcards(condition);
  }

  void report_unbound(const Expression& variable, const Names& bound, bool is_outermost) {
    const std::string_view name = untagged(variable.name.text);
    if (!reported_.insert(variable.name.text).second) return;
    if (is_outermost && is_fact(clause_)) {
      reporter_.error(variable.span, fmt::format("a fact cannot hold the variable '{}'", name),
                      {fmt::format("a symbol is written in quotes: \"{}\"", name)});
      return;
    }
    std::vector<std::string_view> candidates;
    for (const std::string& candidate : bound) candidates.push_back(untagged(candidate));
    std::vector<std::string> notes = suggest(name, candidates);
    if (std::ranges::count(candidates, name) > 0) {
      notes = {"a variable of an aggregate's value is the aggregate's own, and hides any other of its name"};
    } else if (notes.empty()) {
      notes = {"it must be an argument of a positive atom, or equal to something that is bound"};
    }
    reporter_.error(variable.span, fmt::format("variable '{}' is not bound", name), std::move(notes));
  }

  void check_wildcards(const Condition& condition) {
    for (const Expression& argument : condition.atom.arguments) {
      if (argument.form == Expression::Form::Wildcard) continue;
      check_wildcards(argument, condition.negated ? "a record of a negated atom" : "");
    }
    const auto has_wildcard = [](const Expression& side) {
      bool found = false;
      syntax::walk_scope(side, [&](const Expression& part) { found |= part.form == Expression::Form::Wildcard; });
      return found;
    };
    // One side of an equality may be a pattern for the other.
    const bool matches = condition.is_equality() && !std::ranges::all_of(condition.operands, has_wildcard);
    for (const Expression& side : condition.operands) {
      check_wildcards(side, matches && side.is_compound() ? "" : "a comparison");
    }
  }

  /// An empty `place` is that of a pattern, which may hold wildcards.
  void check_wildcards(const Expression& expression, std::string_view place) {
    if (expression.form == Expression::Form::Wildcard && !place.empty()) {
      reporter_.error(expression.span, fmt::format("'_' has no value, so it cannot stand in {}", place));
    }
    if (expression.is_aggregate()) return;
    for (const Expression& operand : expression.operands) {
      check_wildcards(operand, expression.is_compound() ? place : "a computation");
    }
  }

  const Clause& clause_;
  Reporter& reporter_;
  Names reported_;
};

}  // namespace

void check_safety(Unit& unit) {
  for (const Clause& clause : unit.clauses) SafetyCheck(clause, unit.reporter).run();
}

}  // namespace warplog::frontend
