#include "planner/strata.hpp"

#include <algorithm>

#include "planner/division_guards.hpp"
#include "planner/simplify.hpp"

namespace warplog::planner {
namespace {

Rule copy_of_given_facts(const frontend::Relation& relation, RelationId id, RelationId given) {
  Rule rule{.head = {id, {}}, .position = relation.position};
  for (const frontend::Column& column : relation.columns) {
    rule.head.terms.push_back(Term::of_variable(static_cast<VariableId>(rule.variables.size())));
    rule.variables.push_back({column.name, column.kind});
  }
  rule.body.atoms.push_back({given, rule.head.terms});
  return rule;
}

void add_rule(Stratum& stratum, Rule rule) {
  const bool recursive =
      std::ranges::any_of(rule.body.atoms, [&](const Atom& atom) { return stratum.derives(atom.relation); });
  (recursive ? stratum.loop_rules : stratum.seed_rules).push_back(std::move(rule));
}

}  // namespace

bool Stratum::derives(RelationId relation) const { return std::ranges::binary_search(relations, relation); }

bool Stratum::can_fire(const Rule& rule, Statistics& statistics) const {
  return std::ranges::all_of(
      rule.body.atoms, [&](const Atom& atom) { return derives(atom.relation) || statistics.rows(atom.relation) > 0; });
}

Schedule stratify(const frontend::Program& program) {
  Schedule schedule;
  schedule.first_given = static_cast<RelationId>(program.relations.size());
  for (const char* prefix : {"", "given "})
    for (const frontend::Relation& relation : program.relations) {
      Signature& signature = schedule.relations.emplace_back(Signature{prefix + relation.name, {}});
      for (const frontend::Column& column : relation.columns) signature.columns.push_back(column.kind);
    }

  std::vector<std::size_t> stratum_of(program.relations.size());
  for (const std::vector<RelationId>& component : program.components) {
    Stratum& stratum = schedule.strata.emplace_back(Stratum{.relations = component});
    std::ranges::sort(stratum.relations);
    for (const RelationId id : stratum.relations) {
      stratum_of[id] = schedule.strata.size() - 1;
      add_rule(stratum, copy_of_given_facts(program.relations[id], id, schedule.given(id)));
    }
  }
  for (const Rule& written : program.rules) {
    Stratum& stratum = schedule.strata[stratum_of[written.head.relation]];
    stratum.has_own_rules = true;
    Rule rule = simplify(written);
    for (Rule& guard : division_guards(rule)) add_rule(stratum, simplify(std::move(guard)));
    add_rule(stratum, std::move(rule));
  }
  return schedule;
}

}  // namespace warplog::planner
