#include "planner/schedule.hpp"

#include <algorithm>
#include <set>

#include "planner/demand/binding_passing.hpp"
#include "planner/demand/deferred_strata.hpp"
#include "planner/rewrite/best_first.hpp"
#include "planner/rewrite/choice.hpp"
#include "planner/rewrite/closures.hpp"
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
  ScheduleBuilder(const frontend::Program& program, bool has_only_outputs, const Tuning& tuning,
                  std::span<const IdentifierClass> renumbered)
      : program_(program),
        has_only_outputs_(has_only_outputs),
        tuning_(tuning),
        rules_by_head_(rules_by_head(program)),
        schedule_{schema_of(program)},
        lowering_(schema_, schedule_.strata, tuning),
        renumbering_(renumbered, schedule_, lowering_) {}

  Schedule run() && {
    // Without outputs, the run itself must be what is wanted.
    const bool skips = has_only_outputs_ && std::ranges::any_of(program_.relations, &frontend::Relation::is_observed);
    const std::vector<bool> is_deferred = choose_deferred(program_, has_only_outputs_, tuning_.rewrites.demand);
    for (std::size_t at = 0; at < is_deferred.size(); ++at) {
      std::vector<RelationId> component = program_.components[at];
      if (skips && !program_.relations[component.front()].is_observed) continue;
      std::ranges::sort(component);
      is_plain_ = is_plain_fixpoint(program_, component, rules_by_head_);
      is_deferred[at] ? add_deferred(component) : add_component(component, std::nullopt);
    }
    for (std::size_t at = 0; at < schedule_.strata.size(); ++at) schedule_.strata[at].number = at + 1;
    schema_.share();
    return std::move(schedule_);
  }

 private:
  [[nodiscard]] std::optional<Closure> closure_of(RelationId id) const {
    return is_plain_ && tuning_.rewrites.closures ? find_closure(rules_by_head_[id]) : std::nullopt;
  }

  /// `steps` are those of its one relation, if they have a stratum already.
  void add_component(const std::vector<RelationId>& component, std::optional<RelationId> steps) {
    std::map<RelationId, Closure> closures;
    for (const RelationId id : component)
      // Within a larger recursion, the rounds that a linear closure adds cost more than its bindings save.
      if (const auto closure = has_only_outputs_ ? closure_of(id) : std::nullopt;
          closure && (closure->symmetric || component.size() == 1))
        closures[id] = *closure;
    Stratum stratum{.declared = component};
    for (const RelationId id : component)
      add_storage(id, closures.contains(id) && closures[id].symmetric && !steps, stratum);
    std::ranges::sort(stratum.relations);
    for (const RelationId id : component) {
      stratum.has_own_rules = stratum.has_own_rules || !rules_by_head_[id].empty();
      if (!closures.contains(id)) {
        add_rules(id, stratum);
      } else if (schema_.classes.contains(id)) {
        add_other_rules(id, id, closures[id], stratum);
        add_labelling(id, stratum);
      } else {
        for (frontend::Rule& rule : linear_rules(id, closures[id], steps ? *steps : add_steps(id, closures[id])))
          add({std::move(rule)}, stratum);
      }
    }
    finish(std::move(stratum));
    for (const RelationId id : component) {
      if (schema_.classes.contains(id)) add_views_of_classes(id);
      renumbering_.add_view(id, program_.relations[id].position);
    }
  }

  RelationId declare_like(RelationId id, const std::string& prefix) {
    return schema_.add({prefix + schema_[id].name, schema_[id].columns});
  }

  [[nodiscard]] Rule facts_rule(RelationId id, RelationId head) const {
    Rule copy = copy_rule(schema_, schema_.given(id), id, program_.relations[id].position);
    copy.is_fact = true;
    renumbering_.number_head(copy);
    copy.head.relation = head;
    return copy;
  }

  void add_rules(RelationId id, Stratum& stratum) {
    const frontend::Relation& relation = program_.relations[id];
    const std::optional<Rule> champion = champion_of(id);
    if (champion) stratum.deletion_rules.push_back(*champion);
    if (const auto starts = champion && stratum.declared.size() == 1 ? add_stages(id, *champion) : std::nullopt) {
      for (const RelationId start : *starts) add(copy_rule(schema_, start, id, relation.position), stratum);
      return add_renamed(id, true, stratum);
    }
    add(facts_rule(id, id), stratum);
    for (const frontend::Rule* rule : rules_by_head_[id])
      if (!champion || !rule->subsumes) add({*rule}, stratum);
    if (relation.is_equivalence) {
      add_labelling(id, stratum);
    } else if (!relation.choice_domains.empty()) {
      assign_tiers(id, stratum);
      stratum.deletion_rules.push_back(choice_rule(program_, id, schema_));
    } else if (!relation.lattice_joins.empty()) {
      stratum.deletion_rules.push_back(latest_join_rule(program_, id));
    }
  }

  void add_labelling(RelationId id, Stratum& stratum) {
    const frontend::Position& position = program_.relations[id].position;
    for (Rule& rule : labelling_rules(schema_.classes.at(id), position)) add(std::move(rule), stratum);
    stratum.deletion_rules.push_back(first_label_rule(schema_.classes.at(id).labels, position));
  }

  /// A closure's facts and the rules that do not close it, for another head.
  void add_other_rules(RelationId id, RelationId head, const Closure& closure, Stratum& stratum) {
    add(facts_rule(id, head), stratum);
    for (Rule& rule : other_rules(rules_by_head_[id], closure, head)) add(std::move(rule), stratum);
  }

  RelationId add_steps(RelationId id, const Closure& closure) {
    const RelationId steps = declare_like(id, "steps of ");
    Stratum stratum{.relations = {steps}};
    add_other_rules(id, steps, closure, stratum);
    finish(std::move(stratum));
    return steps;
  }

  [[nodiscard]] std::vector<frontend::Rule> linear_rules(RelationId id, const Closure& closure,
                                                         RelationId steps) const {
    const frontend::Rule& transitive = *rules_by_head_[id][closure.transitive];
    const frontend::Rule& copy = copy_rule(schema_, steps, id, transitive.position);
    return {copy, linear_rule(transitive, steps)};
  }

  void add_deferred(const std::vector<RelationId>& component) {
    const RelationId first = component.front();
    Deferred deferred{.relations = component};
    for (const RelationId id : component) {
      deferred.is_forced |= program_.relations[id].demand != frontend::Demand::WhereItPays;
      if (!is_plain_) continue;
      // Given facts are a list, which cannot be looked up.
      Stratum facts{.relations = {declare_like(id, "facts of ")}};
      add(facts_rule(id, facts.relations.front()), facts);
      deferred.written.push_back(copy_rule(schema_, facts.relations.front(), id, program_.relations[id].position));
      schedule_.strata.push_back(std::move(facts));
      for (const frontend::Rule* rule : rules_by_head_[id]) deferred.written.push_back(*rule);
    }
    deferred.rules = deferred.written;
    if (const auto closure = closure_of(first); closure && component.size() == 1 && !closure->has_other_recursion) {
      const std::size_t begin = schedule_.strata.size();
      deferred.steps = add_steps(first, *closure);
      deferred.rules = linear_rules(first, *closure, *deferred.steps);
      defer({.relations = {*deferred.steps}}, begin);
    }
    const std::size_t begin = schedule_.strata.size();
    add_component(component, deferred.steps);
    if (schema_.classes.contains(first)) deferred.rules.clear();
    defer(std::move(deferred), begin);
  }

  void finish(Stratum stratum) {
    schedule_.strata.push_back(std::move(stratum));
    note_footprints(schedule_, finished_);
    finished_ = schedule_.strata.size();
  }

  void defer(Deferred deferred, std::size_t begin) {
    note_footprints(schedule_, finished_);
    defer_strata(schedule_, std::move(deferred), finished_ = begin);
  }

  /// Adds the best-first stages, if they apply. The relation then starts from the two returned: all seeds, and the rows
  /// of the last stage.
  std::optional<std::array<RelationId, 2>> add_stages(RelationId id, const Rule& champion) {
    if (!has_only_outputs_ || !tuning_.rewrites.best_first || schema_[id].size_limit) return std::nullopt;
    const std::optional<u32> column = passed_column(rules_by_head_[id], champion);
    if (!column) return std::nullopt;
    const frontend::Position& position = champion.position;
    const RelationId seeds = declare_like(id, "seeds of ");
    Stratum seeding{.relations = {seeds}};
    add(facts_rule(id, seeds), seeding);
    add_renamed(id, false, seeding);
    finish(std::move(seeding));
    Stratum measuring{.relations = {schema_.add(
                          {"extremes of " + schema_[seeds].name, std::vector(2, schema_[id].columns[*column])})}};
    const RelationId extremes = measuring.relations.front();
    add({extremes_rule(extremes, seeds, *column, schema_, position)}, measuring);
    finish(std::move(measuring));

    std::optional<RelationId> last;
    for (const int shift : kStageShifts) {
      const RelationId rows =
          schema_.add({.name = "early " + schema_[id].name, .columns = schema_[id].columns, .replaces_rows = true});
      Stratum stage{.relations = {rows}, .deletion_rules = {champion}};
      stage.deletion_rules[0].head.relation = stage.deletion_rules[0].body.atoms[0].relation = rows;
      Rule best = copy_rule(schema_, seeds, rows, position);
      keep_best(best, *column, extremes, champion, shift);
      add(std::move(best), stage);
      if (last) add(copy_rule(schema_, *last, rows, position), stage);
      add_renamed(id, true, stage);
      finish(std::move(stage));
      last = rows;
    }
    return std::array{seeds, last.value()};
  }

  /// Either the recursive rules of a relation or the others, for the stratum's relation in its place.
  void add_renamed(RelationId id, bool are_recursive, Stratum& stratum) {
    for (const frontend::Rule* written : rules_by_head_[id]) {
      Rule rule{*written};
      if (rule.subsumes || are_recursive != reads_its_head(rule)) continue;
      rule.head.relation = stratum.relations.front();
      for (Atom& atom : rule.body.atoms)
        if (atom.relation == id) atom.relation = rule.head.relation;
      add(std::move(rule), stratum);
    }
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

  void add_storage(RelationId id, bool is_equivalence_by_rules, Stratum& stratum) {
    const frontend::Relation& relation = program_.relations[id];
    if (!relation.lattice_joins.empty()) {
      schema_.lattice_memos[id] =
          schema_.add_memo("joins of " + relation.name, schema_[id].columns, LatticeJoin{relation.lattice_joins});
    }
    if (!relation.is_equivalence && !is_equivalence_by_rules) return stratum.relations.push_back(id);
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
    bool calls = false;
    for_each_read(rule.body, [&](RelationId id) { calls |= schedule_.deferred.contains(id); });
    // Where the order of rules or rounds matters, all are lowered together, and what they read is derived whole.
    if (!calls || !is_plain_) return lowering_.add_written(std::move(rule), stratum);
    declare_records(rule.body, schema_);
    stratum.calling_rules.push_back(std::move(rule));
  }

  const frontend::Program& program_;
  bool has_only_outputs_;
  const Tuning& tuning_;
  std::vector<std::vector<const frontend::Rule*>> rules_by_head_;
  Schedule schedule_;
  Schema& schema_ = schedule_.schema;
  Lowering lowering_;
  Renumbering renumbering_;
  std::size_t finished_ = 0;  ///< So many strata have their footprints.
  bool is_plain_ = false;     ///< Of the component at hand.
};

}  // namespace

Schedule make_schedule(const frontend::Program& program, bool has_only_outputs, const Tuning& tuning,
                       std::span<const IdentifierClass> renumbered) {
  return ScheduleBuilder(program, has_only_outputs, tuning, renumbered).run();
}

}  // namespace warplog::planner
