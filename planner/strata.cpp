#include "planner/strata.hpp"

#include <algorithm>

#include "planner/choice.hpp"
#include "planner/equivalence.hpp"
#include "planner/lowering.hpp"
#include "planner/renumbering.hpp"

namespace warplog::planner {
namespace {

Schedule schedule_of_relations(const frontend::Program& program) {
  Schedule schedule{.first_given = static_cast<RelationId>(program.relations.size())};
  for (const char* prefix : {"", "given "})
    for (const frontend::Relation& relation : program.relations) {
      std::vector<Kind> kinds;
      for (const frontend::Column& column : relation.columns) kinds.push_back(column.kind);
      const RelationId id = schedule.add_relation(prefix + relation.name, std::move(kinds));
      schedule.relations[id].is_list = schedule.is_given(id);
    }
  return schedule;
}

class Stratifier {
 public:
  Stratifier(const frontend::Program& program, std::span<const IdentifierClass> renumbered)
      : program_(program),
        rules_by_head_(program.relations.size()),
        schedule_(schedule_of_relations(program)),
        renumbering_(renumbered, schedule_, lowering_) {
    for (const frontend::Rule& rule : program.rules) rules_by_head_[rule.head.relation].push_back(&rule);
  }

  Schedule run(bool outputs_only) && {
    // Without outputs, the run itself must be what is wanted.
    const bool skips = outputs_only && std::ranges::any_of(program_.relations, &frontend::Relation::is_observed);
    for (const std::vector<RelationId>& component : program_.components) {
      if (skips && !program_.relations[component.front()].is_observed) continue;
      schedule_.strata.push_back(stratum_of(component));
      for (const RelationId id : component) {
        if (schedule_.classes.contains(id)) add_views_of_classes(id);
        renumbering_.add_view(id, program_.relations[id].position);
      }
    }
    return std::move(schedule_);
  }

 private:
  Stratum stratum_of(const std::vector<RelationId>& component) {
    Stratum stratum{.declared = component};
    std::ranges::sort(stratum.declared);
    for (const RelationId id : stratum.declared) add_storage(id, stratum);
    std::ranges::sort(stratum.relations);

    for (const RelationId id : stratum.declared) {
      const frontend::Relation& relation = program_.relations[id];
      Rule copy = copy_rule(schedule_, schedule_.given(id), id, relation.position);
      copy.is_fact = true;
      renumbering_.number_head(copy);
      add(std::move(copy), stratum);
      for (const frontend::Rule* rule : rules_by_head_[id]) add({*rule}, stratum);
      stratum.has_own_rules = stratum.has_own_rules || !rules_by_head_[id].empty();
      if (relation.is_equivalence) {
        for (frontend::Rule& rule : labelling_rules(schedule_.classes.at(id), relation.position))
          add({std::move(rule)}, stratum);
        stratum.judging_rules.push_back(least_label_rule(schedule_.classes.at(id).labels, relation.position));
      } else if (!relation.choice_domains.empty()) {
        assign_tiers(id, stratum);
        stratum.judging_rules.push_back(choice_rule(program_, id, schedule_));
      } else if (!relation.lattice_joins.empty()) {
        stratum.judging_rules.push_back(latest_join_rule(program_, id));
      }
    }
    return stratum;
  }

  void add_storage(RelationId id, Stratum& stratum) {
    const frontend::Relation& relation = program_.relations[id];
    RelationId limited = id;
    if (relation.is_equivalence) {
      const std::vector pair{Kind::Number, Kind::Number};
      const Classes& classes = schedule_.classes[id] = {schedule_.add_relation("links of " + relation.name, pair),
                                                        schedule_.add_relation("classes of " + relation.name, pair)};
      stratum.relations.push_back(classes.links);
      limited = classes.labels;
    }
    if (!relation.lattice_joins.empty()) {
      const RelationId memo = schedule_.lattice_memos[id] =
          schedule_.add_relation("joins of " + relation.name, schedule_.relations[id].columns);
      schedule_.responders.emplace(memo, LatticeJoin{relation.lattice_joins});
    }
    stratum.relations.push_back(limited);
    schedule_.relations[limited].size_limit = relation.size_limit;
  }

  void add_views_of_classes(RelationId id) {
    const frontend::Relation& relation = program_.relations[id];
    const RelationId labels = schedule_.classes.at(id).labels;
    lowering_.add({pairs_rule(id, labels, relation.position)}, schedule_.views[id] = {.relations = {id}});
    const RelationId count = schedule_.pair_counts[id] =
        schedule_.add_relation("size of " + relation.name, {Kind::Unsigned});
    Stratum counting{.relations = {count}};
    lowering_.add({size_rule(count, labels, relation.position)}, counting);
    schedule_.strata.push_back(std::move(counting));
  }

  void add(Rule rule, Stratum& stratum) {
    // An equivalence relation is closed, so no pair can be taken from it.
    if (rule.subsumes && schedule_.classes.contains(rule.head.relation)) return;
    use_classes(rule, schedule_.classes);
    lowering_.add(std::move(rule), stratum);
  }

  const frontend::Program& program_;
  std::vector<std::vector<const frontend::Rule*>> rules_by_head_;
  Schedule schedule_;
  Lowering lowering_{schedule_};
  Renumbering renumbering_;
};

}  // namespace

bool Stratum::derives(RelationId relation) const { return std::ranges::binary_search(relations, relation); }

bool Stratum::judges(RelationId relation) const {
  return std::ranges::any_of(judging_rules, [&](const Rule& rule) { return rule.body.atoms[0].relation == relation; });
}

bool Stratum::can_fire(const Rule& rule, Statistics& statistics) const {
  return std::ranges::all_of(
      rule.body.atoms, [&](const Atom& atom) { return derives(atom.relation) || statistics.rows(atom.relation) > 0; });
}

RelationId Schedule::add_relation(std::string name, std::vector<Kind> columns) {
  relations.push_back({std::move(name), std::move(columns), std::nullopt});
  return static_cast<RelationId>(relations.size() - 1);
}

RelationId Schedule::record_table(std::size_t arity) {
  const auto [table, fresh] = record_tables.try_emplace(arity);
  if (fresh) table->second = add_relation("records of " + std::to_string(arity), std::vector(arity, Kind::Number));
  return table->second;
}

Schedule stratify(const frontend::Program& program, bool outputs_only, std::span<const IdentifierClass> renumbered) {
  return Stratifier(program, renumbered).run(outputs_only);
}

}  // namespace warplog::planner
