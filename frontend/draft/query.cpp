// A query is checked as the rule `answers(columns) :- arguments(parameters), body.` among the program's declarations.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <utility>

#include "frontend/draft/state.hpp"
#include "frontend/passes/bindings.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Atom;
using syntax::Condition;
using syntax::Expression;

bool has_variable(const std::vector<Expression>& variables, std::string_view name) {
  return std::ranges::any_of(variables, [&](const Expression& variable) { return variable.name.text == name; });
}

/// Each where it first occurs.
std::vector<Expression> find_parameters(const Condition& body, std::span<const std::string> names, Reporter& reporter) {
  std::vector<Expression> parameters;
  for (const std::string& name : names) {
    if (has_variable(parameters, name)) reporter.error(body.span, fmt::format("parameter '{}' is given twice", name));
    const Expression* first = nullptr;
    walk(body, [&](const Expression& part) {
      if (first == nullptr && part.form == Expression::Form::Variable && part.name.text == name) first = &part;
    });
    if (first != nullptr) {
      parameters.push_back(*first);
    } else {
      reporter.error(body.span, fmt::format("parameter '{}' does not occur in the query", name));
    }
  }
  return parameters;
}

void add_columns(const Condition& condition, Names& seen, std::vector<Expression>& columns) {
  syntax::walk_scope(condition, [&](const Expression& part) {
    if (part.form != Expression::Form::Variable || part.name.text.starts_with('_')) return;
    if (seen.insert(part.name.text).second) columns.push_back(part);
  });
  for (const Condition& part : condition.parts) add_columns(part, seen, columns);
}

/// Declares a relation with a column for each variable, as yet of no type, and gives its atom.
Atom declare_hidden(std::string_view noun, std::vector<Expression> variables, Span span, Unit& unit) {
  if (variables.size() > kMaxArity) {
    unit.reporter.error(
        span, fmt::format("this query has {} {}, and at most {} are supported", variables.size(), noun, kMaxArity));
  }
  syntax::RelationDeclaration& relation = unit.tree.scope.relations.emplace_back();
  relation.name = {kHiddenMark + std::string(noun), span};
  for (const Expression& variable : variables) relation.columns.push_back({.name = variable.name});
  return {.name = relation.name, .arguments = std::move(variables), .span = span};
}

void add_rule(Condition body, std::span<const std::string> parameters, Unit& unit) {
  const Span span = body.span;
  Names seen(parameters.begin(), parameters.end());
  std::vector<Expression> columns;
  add_columns(body, seen, columns);

  syntax::Rule rule{.heads = {declare_hidden("columns", std::move(columns), span, unit)},
                    .body = {.form = Condition::Form::All, .span = span},
                    .span = span};
  Atom arguments = declare_hidden("parameters", find_parameters(body, parameters, unit.reporter), span, unit);
  if (!parameters.empty()) {
    rule.body.parts.push_back({.form = Condition::Form::Atom, .span = span, .atom = std::move(arguments)});
  }
  rule.body.parts.push_back(std::move(body));
  unit.tree.scope.rules.push_back(std::move(rule));
}

/// The rules of the relations that must be unfolded in a body, or in those rules in turn.
std::vector<syntax::Rule> rules_to_unfold(const Condition& body, const syntax::Scope& scope, const Program& program) {
  std::set<std::string_view> unvisited;
  for (const Relation& relation : program.relations) {
    if (relation.is_inlined) unvisited.insert(relation.name);
  }
  std::vector<std::string_view> pending;
  const auto visit = [&](const Atom& atom) {
    if (unvisited.erase(atom.name.text) > 0) pending.emplace_back(atom.name.text);
  };
  walk(body, visit);

  std::vector<syntax::Rule> rules;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    for (const syntax::Rule& rule : scope.rules) {
      for (const Atom& head : rule.heads) {
        if (head.name.text != name) continue;
        rules.push_back({.heads = {head}, .body = rule.body, .span = rule.span});
        walk(rule.body, visit);
      }
    }
  }
  return rules;
}

}  // namespace

CompiledQuery Draft::query(Text body, std::span<const std::string> parameters, bool names_rows) const {
  const std::size_t answers = state_->program.relations.size();
  Compiler compiler = state_->compiler();
  if (std::optional<Condition> condition = compiler.read_query(std::move(body))) {
    compiler.unit().reporter.blame(condition->span);
    syntax::Scope context = state_->declarations();
    for (syntax::RelationDeclaration& relation : context.relations)
      for (syntax::Attribute& column : relation.columns) column.is_lattice = column.is_lattice && !names_rows;
    context.rules = rules_to_unfold(*condition, state_->tree.scope, state_->program);
    state_->prepend(std::move(context), compiler.tree());
    add_rule(std::move(*condition), parameters, compiler.unit());
    if (!compiler.has_failed()) infer_columns(compiler.unit(), answers);
  }

  Compilation compilation = compiler.finish();
  CompiledQuery query{.diagnostics = std::move(compilation.diagnostics)};
  if (!compilation.program) return query;
  query.columns = std::move(compilation.program->relations[answers].columns);
  query.parameters = std::move(compilation.program->relations[answers + 1].columns);
  for (Rule& rule : compilation.program->rules) {
    if (rule.head.relation != answers) continue;
    rule.head.relation = CompiledQuery::kAnswers;
    if (!parameters.empty()) rule.body.atoms.front().relation = CompiledQuery::kArguments;
    query.rules.push_back(std::move(rule));
  }
  return query;
}

}  // namespace warplog::frontend
