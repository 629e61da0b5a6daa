#include <fmt/format.h>

#include <map>
#include <string>

#include "frontend/passes/passes.hpp"
#include "frontend/print.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

/// Finds the first use of each construct. To name every use would bury the list of what is missing.
class Refusals {
 public:
  void add(Span span, const std::string& construct) {
    Span& first = first_uses_.try_emplace(construct, span).first->second;
    if (span.begin < first.begin) first = span;
  }

  void report(Reporter& reporter) const {
    for (const auto& [construct, span] : first_uses_) reporter.error(span, "not supported yet: " + construct);
  }

 private:
  std::map<std::string, Span> first_uses_;
};

/// Empty for an expression that is supported.
std::string unsupported_construct(const Expression& expression) {
  switch (expression.form) {
    case Expression::Form::Variable:
    case Expression::Form::Wildcard:
    case Expression::Form::Constant:
    case Expression::Form::Operation:
      break;
    case Expression::Form::Intrinsic:
      return fmt::format("the functor '{}'", expression.name.text);
    case Expression::Form::UserFunctor:
      return "user-defined functors";
    case Expression::Form::SourceMacro:
      return fmt::format("'{}'", expression.name.text);
    case Expression::Form::Nil:
    case Expression::Form::Record:
      return "records";
    case Expression::Form::Branch:
      return "algebraic data types";
    case Expression::Form::Cast:
      return "casts with 'as'";
    case Expression::Form::Aggregate:
      return "aggregates";
    case Expression::Form::UserAggregate:
      return "user-defined aggregates";
  }
  return {};
}

void check_rule(const syntax::Rule& rule, Refusals& refusals) {
  if (rule.dominant) refusals.add(rule.span, "subsumption");
  walk(rule, [&](const Condition& condition) {
    if (condition.form == Condition::Form::Match) refusals.add(condition.span, "'match'");
    if (condition.form == Condition::Form::Contains) refusals.add(condition.span, "'contains'");
  });
  walk(rule, [&](const Expression& expression) {
    if (const std::string construct = unsupported_construct(expression); !construct.empty()) {
      refusals.add(expression.span, construct);
    }
  });
}

void check_relation(const syntax::RelationDeclaration& relation, Refusals& refusals) {
  if (relation.delta_of) refusals.add(relation.name.span, "'debug_delta'");
  if (!relation.choice_domains.empty()) refusals.add(relation.choice_domains.front().front().span, "'choice-domain'");
  for (const syntax::Name& qualifier : relation.qualifiers) {
    if (qualifier.text == "eqrel") {
      refusals.add(qualifier.span, fmt::format("'{}' relations", qualifier.text));
    }
  }
  for (const syntax::Attribute& column : relation.columns) {
    if (column.is_lattice) refusals.add(column.type.span, "lattices");
  }
}

}  // namespace

void refuse_unsupported(Unit& unit) {
  Refusals refusals;
  const syntax::Scope& scope = unit.tree.scope;
  for (const auto& functor : scope.functors) refusals.add(functor.name.span, "user-defined functors");
  for (const auto& lattice : scope.lattices) refusals.add(lattice.type.span, "lattices");
  for (const auto& directive : scope.directives) {
    if (directive.form == syntax::Directive::Form::LimitSize) refusals.add(directive.relation.span, "'.limitsize'");
  }
  for (const auto& type : scope.types) {
    if (type.form == syntax::TypeDeclaration::Form::Record) refusals.add(type.name.span, "records");
    if (type.form == syntax::TypeDeclaration::Form::Algebraic) refusals.add(type.name.span, "algebraic data types");
  }
  for (const auto& relation : scope.relations) check_relation(relation, refusals);
  for (const auto& rule : scope.rules) check_rule(rule, refusals);
  refusals.report(unit.reporter);
}

void refuse_symbol_operations(Unit& unit) {
  Refusals refusals;
  for (const syntax::Clause& clause : unit.clauses) {
    walk(clause, [&](const Expression& expression) {
      if (expression.form == Expression::Form::Operation && expression.kind == Kind::Symbol &&
          expression.op == Operator::Add) {
        refusals.add(expression.span, fmt::format("'{}' on symbols", spelling(expression.op)));
      }
    });
  }
  refusals.report(unit.reporter);
}

}  // namespace warplog::frontend
