#include "planner/rewrite/closures.hpp"

#include <algorithm>
#include <set>

#include "planner/dependencies.hpp"
#include "planner/schedule_builder.hpp"

namespace warplog::planner {
namespace {

/// Whether the rule is so many atoms of its head's relation and nothing else, each of distinct variables.
bool has_only_own_atoms(const frontend::Rule& rule, std::size_t count) {
  const auto is_own = [&](const Atom& atom) {
    std::set<Value> variables;
    return atom.relation == rule.head.relation && std::ranges::all_of(atom.terms, [&](const Term& term) {
             return term.is_variable() && variables.insert(term.value).second;
           });
  };
  return !rule.subsumes && rule.body.atoms.size() == count && rule.body == frontend::Body{.atoms = rule.body.atoms} &&
         is_own(rule.head) && std::ranges::all_of(rule.body.atoms, is_own);
}

/// Each atom is the head with one column replaced by the same new variable, and the two columns differ.
bool is_transitive(const frontend::Rule& rule) {
  if (!has_only_own_atoms(rule, 2)) return false;
  std::vector<std::pair<std::size_t, Term>> changes;
  for (const Atom& atom : rule.body.atoms) {
    const std::size_t before = changes.size();
    for (std::size_t column = 0; column < atom.terms.size(); ++column)
      if (atom.terms[column] != rule.head.terms[column]) changes.emplace_back(column, atom.terms[column]);
    if (changes.size() != before + 1) return false;
  }
  return changes[0].first != changes[1].first && changes[0].second == changes[1].second &&
         std::ranges::count(rule.head.terms, changes[0].second) == 0;
}

bool is_symmetric(const frontend::Rule& rule) {
  const std::vector<Term>& head = rule.head.terms;
  return has_only_own_atoms(rule, 1) && head.size() == 2 && rule.body.atoms[0].terms == std::vector{head[1], head[0]};
}

bool counts_rounds(const frontend::Body& body) {
  return asks_for_round(body) || std::ranges::any_of(body.aggregates, counts_rounds, &frontend::Aggregate::body);
}

}  // namespace

std::optional<Closure> find_closure(std::span<const frontend::Rule* const> rules) {
  std::optional<std::size_t> transitive;
  std::optional<std::size_t> symmetric;
  bool has_other_recursion = false;
  for (std::size_t at = 0; at < rules.size(); ++at) {
    const frontend::Rule& rule = *rules[at];
    if (!transitive && is_transitive(rule)) {
      transitive = at;
    } else if (!symmetric && is_symmetric(rule)) {
      symmetric = at;
    } else {
      has_other_recursion |= reads_its_head(rule);
    }
  }
  if (!transitive || (has_other_recursion && !symmetric)) return std::nullopt;
  return Closure{*transitive, symmetric, has_other_recursion};
}

void add_other_rules(RelationId id, RelationId head, const Closure& closure, Stratum& stratum,
                     ScheduleBuilder& builder) {
  builder.add(builder.facts_rule(id, head), stratum);
  const auto rules = builder.rules_of(id);
  for (std::size_t at = 0; at < rules.size(); ++at) {
    if (at == closure.transitive || (at == closure.symmetric && head == id)) continue;
    Rule rule{*rules[at]};
    rule.head.relation = head;
    if (at == closure.symmetric) rule.body.atoms.front().relation = head;
    builder.add(std::move(rule), stratum);
  }
}

RelationId add_steps(RelationId id, const Closure& closure, ScheduleBuilder& builder) {
  const RelationId steps = builder.declare_like(id, "steps of ");
  Stratum stratum{.relations = {steps}};
  add_other_rules(id, steps, closure, stratum, builder);
  builder.finish(std::move(stratum));
  return steps;
}

std::vector<frontend::Rule> linear_rules(RelationId id, const Closure& closure, RelationId steps,
                                         ScheduleBuilder& builder) {
  frontend::Rule linear = *builder.rules_of(id)[closure.transitive];
  // The atom that keeps the earlier column stays, so that a delta's rows lead to neighbouring ones.
  const auto first_change = [&](const Atom& atom) { return std::ranges::mismatch(atom.terms, linear.head.terms).in2; };
  std::ranges::min_element(linear.body.atoms, {}, first_change)->relation = steps;
  const frontend::Rule& copy = copy_rule(builder.schema(), steps, id, linear.position);
  return {copy, linear};
}

bool reads_its_head(const frontend::Rule& rule) {
  return std::ranges::count(rule.body.atoms, rule.head.relation, &Atom::relation) > 0;
}

bool sees_order(const frontend::Rule& rule) { return !rule.body.counters.empty() || counts_rounds(rule.body); }

bool is_plain_fixpoint(const frontend::Program& program, std::span<const RelationId> component,
                       std::span<const std::vector<const frontend::Rule*>> rules_by_head) {
  return std::ranges::all_of(component, [&](RelationId id) {
    const frontend::Relation& relation = program.relations[id];
    return !relation.iterates && !relation.is_equivalence && relation.choice_domains.empty() &&
           relation.lattice_joins.empty() && !relation.size_limit &&
           std::ranges::none_of(rules_by_head[id],
                                [](const frontend::Rule* rule) { return rule->subsumes || sees_order(*rule); });
  });
}

std::vector<std::vector<const frontend::Rule*>> rules_by_head(const frontend::Program& program) {
  std::vector<std::vector<const frontend::Rule*>> rules(program.relations.size());
  for (const frontend::Rule& rule : program.rules) rules[rule.head.relation].push_back(&rule);
  return rules;
}

}  // namespace warplog::planner
