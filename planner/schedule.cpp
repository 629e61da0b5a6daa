#include "planner/schedule.hpp"

#include <algorithm>
#include <set>

#include "planner/rewrite/choice.hpp"
#include "planner/rewrite/equivalence.hpp"
#include "planner/rewrite/lowering.hpp"
#include "planner/rewrite/renumbering.hpp"

namespace warplog::planner {
namespace {

Schema schema_of(const frontend::Program& program) {
  Schema schema;
  schema.first_given = static_cast<RelationId>(program.relations.size());
  std::set<RelationId> subsumed;
  for (const frontend::Rule& rule : program.rules)
    if (rule.subsumes) subsumed.insert(rule.head.relation);
  for (const bool is_given : {false, true})
    for (const frontend::Relation& relation : program.relations) {
      Signature signature{.name = (is_given ? "given " : "") + relation.name, .is_list = is_given};
      for (const frontend::Column& column : relation.columns) signature.columns.push_back(column.kind);
      if (!is_given && !relation.is_equivalence) signature.size_limit = relation.size_limit;
      signature.replaces_rows = !is_given && (subsumed.contains(schema.size()) || !relation.lattice_joins.empty());
      schema.add(std::move(signature));
    }
  return schema;
}

class ScheduleBuilder {
 public:
  ScheduleBuilder(const frontend::Program& program, const Tuning& tuning, std::span<const IdentifierClass> renumbered)
      : program_(program),
        tuning_(tuning),
        rules_by_head_(program.relations.size()),
        schedule_{schema_of(program)},
        lowering_(schema_, schedule_.strata, tuning),
        renumbering_(renumbered, schedule_, lowering_) {
    for (const frontend::Rule& rule : program.rules) rules_by_head_[rule.head.relation].push_back(&rule);
  }

  Schedule run(bool skips_unobserved) && {
    // Without outputs, the run itself must be what is wanted.
    const bool skips = skips_unobserved && std::ranges::any_of(program_.relations, &frontend::Relation::is_observed);
    for (const std::vector<RelationId>& component : program_.components) {
      if (skips && !program_.relations[component.front()].is_observed) continue;
      schedule_.strata.push_back(stratum_of(component));
      for (const RelationId id : component) {
        if (schema_.classes.contains(id)) add_views_of_classes(id);
        renumbering_.add_view(id, program_.relations[id].position);
      }
    }
    for (std::size_t at = 0; at < schedule_.strata.size(); ++at) schedule_.strata[at].number = at + 1;
    schema_.share();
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
      Rule copy = copy_rule(schema_, schema_.given(id), id, relation.position);
      copy.is_fact = true;
      renumbering_.number_head(copy);
      add(std::move(copy), stratum);
      const std::optional<Rule> champion = champion_of(id);
      if (champion) stratum.deletion_rules.push_back(*champion);
      for (const frontend::Rule* rule : rules_by_head_[id])
        if (!champion || !rule->subsumes) add({*rule}, stratum);
      stratum.has_own_rules = stratum.has_own_rules || !rules_by_head_[id].empty();
      if (relation.is_equivalence) {
        for (Rule& rule : labelling_rules(schema_.classes.at(id), relation.position)) add(std::move(rule), stratum);
        stratum.deletion_rules.push_back(first_label_rule(schema_.classes.at(id).labels, relation.position));
      } else if (!relation.choice_domains.empty()) {
        assign_tiers(id, stratum);
        stratum.deletion_rules.push_back(choice_rule(program_, id, schema_));
      } else if (!relation.lattice_joins.empty()) {
        stratum.deletion_rules.push_back(latest_join_rule(program_, id));
      }
    }
    return stratum;
  }

  [[nodiscard]] std::optional<Rule> champion_of(RelationId id) const {
    const frontend::Relation& relation = program_.relations[id];
    const std::vector<const frontend::Rule*>& rules = rules_by_head_[id];
    const bool has_contest =
        relation.is_equivalence || !relation.choice_domains.empty() || !relation.lattice_joins.empty();
    if (!tuning_.rewrites.champions || has_contest || std::ranges::count_if(rules, &frontend::Rule::subsumes) != 1)
      return std::nullopt;
    // A contest is judged before the other subsumptions of the stratum, which would then miss its losers.
    const auto reads_it = [&](const frontend::Rule& rule) {
      return rule.subsumes && rule.head.relation != id && std::ranges::count(rule.body.atoms, id, &Atom::relation) > 0;
    };
    if (std::ranges::any_of(program_.rules, reads_it)) return std::nullopt;
    return champion_rule(**std::ranges::find_if(rules, &frontend::Rule::subsumes));
  }

  void add_storage(RelationId id, Stratum& stratum) {
    const frontend::Relation& relation = program_.relations[id];
    if (!relation.lattice_joins.empty()) {
      schema_.lattice_memos[id] =
          schema_.add_memo("joins of " + relation.name, schema_[id].columns, LatticeJoin{relation.lattice_joins});
    }
    if (!relation.is_equivalence) return stratum.relations.push_back(id);
    const std::vector pair{Kind::Number, Kind::Number};
    const Classes& classes = schema_.classes[id] = {schema_.add({"links of " + relation.name, pair}),
                                                    schema_.add({.name = "classes of " + relation.name,
                                                                 .columns = pair,
                                                                 .size_limit = relation.size_limit,
                                                                 .replaces_rows = true})};
    stratum.relations.insert(stratum.relations.end(), {classes.links, classes.labels});
  }

  void add_views_of_classes(RelationId id) {
    const frontend::Relation& relation = program_.relations[id];
    const RelationId labels = schema_.classes.at(id).labels;
    lowering_.add({pairs_rule(id, labels, relation.position)}, schedule_.views[id] = {.relations = {id}});
    const RelationId count = schedule_.pair_counts[id] = schema_.add({"size of " + relation.name, {Kind::Unsigned}});
    Stratum counting{.relations = {count}};
    lowering_.add({size_rule(count, labels, relation.position)}, counting);
    schedule_.strata.push_back(std::move(counting));
  }

  void add(Rule rule, Stratum& stratum) {
    // An equivalence relation is closed, so no pair can be taken from it.
    if (rule.subsumes && schema_.classes.contains(rule.head.relation)) return;
    lowering_.add_written(std::move(rule), stratum);
  }

  const frontend::Program& program_;
  const Tuning& tuning_;
  std::vector<std::vector<const frontend::Rule*>> rules_by_head_;
  Schedule schedule_;
  Schema& schema_ = schedule_.schema;
  Lowering lowering_;
  Renumbering renumbering_;
};

}  // namespace

Schedule make_schedule(const frontend::Program& program, bool skips_unobserved, const Tuning& tuning,
                       std::span<const IdentifierClass> renumbered) {
  return ScheduleBuilder(program, tuning, renumbered).run(skips_unobserved);
}

}  // namespace warplog::planner
