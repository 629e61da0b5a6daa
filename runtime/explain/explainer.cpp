#include "runtime/explain/explainer.hpp"

#include <algorithm>
#include <ranges>

namespace warplog::runtime {

using frontend::Term;

void Explainer::query(const std::function<void(QueryContext&)>& ask) const {
  if (stop.stop_requested()) throw QueryFailed("cancelled");
  evaluator.query(ask, stop);
}

bool Explainer::holds(const Fact& fact) const {
  bool found = false;
  query([&](QueryContext& context) { found = context.has_row(fact.relation, fact.values); });
  return found;
}

bool Explainer::is_given(const Fact& fact) const {
  bool found = false;
  query([&](QueryContext& context) {
    const RelationId given = context.schedule().schema.given(fact.relation);
    if (context.catalog().rows(given) == 0) return;
    planner::Rule rule;
    frontend::Atom& atom = rule.body.atoms.emplace_back(frontend::Atom{given});
    for (const Value value : fact.values) atom.terms.push_back(Term::of_constant(frontend::Kind::Number, value));
    found = context.catalog().rows(context.derive({}, {rule})) > 0;
  });
  return found;
}

std::vector<const frontend::Rule*> Explainer::rules_for(RelationId relation) const {
  std::vector<const frontend::Rule*> rules;
  for (const frontend::Rule& rule : program.rules)
    if (rule.head.relation == relation && !rule.subsumes) rules.push_back(&rule);
  return rules;
}

Rule Explainer::as_written(const frontend::Rule& rule) const {
  // The instances of a component share their positions.
  const std::string head = program.relations[rule.head.relation].name + "(";
  Rule found{"", rule.position.file, rule.position.line};
  for (const frontend::WrittenRule& written : written_rules)
    if (written.position == rule.position && (found.text.empty() || written.text.starts_with(head)))
      found.text = written.text;
  return found;
}

std::vector<Binding> Explainer::solve(const frontend::Rule& rule, std::span<const Condition> conditions,
                                      std::span<const Value> head, const Search& search) const {
  planner::Rule asking{{.variables = rule.variables, .position = rule.position}};
  asking.starts_at_first_atom = asking.is_one_shot = true;
  asking.body.atoms.push_back(rule.head);
  for (const Condition& condition : conditions) append(asking.body, condition.body);

  const std::vector<bool> bound = conditions.empty() ? bound_by_head(rule) : conditions.back().bound;
  std::vector<Term> wanted;
  std::vector<frontend::Kind> kinds;
  for (frontend::VariableId variable = 0; variable < bound.size(); ++variable) {
    if (!bound[variable]) continue;
    wanted.push_back(Term::of_variable(variable));
    kinds.push_back(rule.variables[variable].kind);
  }
  const bool is_bundled = wanted.size() > relational::kMaxArity;
  asking.head.terms = wanted;
  if (is_bundled) {
    asking.head.terms = {planner::add_variable(asking, frontend::Kind::Record)};
    asking.body.constructions.push_back({asking.head.terms.front(), wanted});
    kinds = {frontend::Kind::Record};
  }

  std::vector<Value> rows;
  u64 count = 0;
  query([&](QueryContext& context) {
    Catalog& catalog = context.catalog();
    for (frontend::Atom& atom : asking.body.atoms | std::views::drop(1))
      if (std::ranges::count(search.with_dead_rows, atom.relation) > 0)
        atom.relation =
            context.scratch().adopt(atom.relation, "all of", catalog.purged(atom.relation).history().rows_from(0));
    asking.body.atoms.front().relation = context.list_like(rule.head.relation, head, 1);
    const RelationId found = context.derive(kinds, {asking}, {.enough = search.enough, .forgives_errors = true});
    count = catalog.rows(found);
    rows = context.in_order_of_log(found);
  });

  std::vector<Binding> bindings(count, Binding(rule.variables.size()));
  for (u64 row = 0; row < count; ++row) {
    const std::span<const Value> values = is_bundled ? records.fields(wanted.size(), rows[row])
                                                     : std::span(rows).subspan(row * wanted.size(), wanted.size());
    for (std::size_t at = 0; at < wanted.size(); ++at) bindings[row][wanted[at].variable()] = values[at];
  }
  // The log's order differs from run to run.
  std::ranges::sort(bindings);
  return bindings;
}

}  // namespace warplog::runtime
