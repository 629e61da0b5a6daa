#include "planner/schedule.hpp"

#include <algorithm>

#include "planner/demand/deferred_strata.hpp"
#include "planner/rewrite/best_first.hpp"
#include "planner/rewrite/choice.hpp"
#include "planner/rewrite/closures.hpp"
#include "planner/rewrite/equivalence.hpp"
#include "planner/schedule_builder.hpp"

namespace warplog::planner {
namespace {

/// Chooses the form in which each component is kept and derived.
class ComponentPlanner {
 public:
  ComponentPlanner(const frontend::Program& program, bool has_only_outputs, const Tuning& tuning,
                   ScheduleBuilder& builder)
      : program_(program), has_only_outputs_(has_only_outputs), tuning_(tuning), builder_(builder) {}

  void run() {
    // Without outputs, the run itself must be what is wanted.
    const bool skips = has_only_outputs_ && std::ranges::any_of(program_.relations, &frontend::Relation::is_observed);
    const std::vector<bool> is_deferred = choose_deferred(program_, has_only_outputs_, tuning_.rewrites.demand);
    for (std::size_t at = 0; at < is_deferred.size(); ++at) {
      std::vector<RelationId> component = program_.components[at];
      if (skips && !program_.relations[component.front()].is_observed) continue;
      std::ranges::sort(component);
      builder_.begin_component(component);
      is_deferred[at] ? add_deferred(component) : add_component(component, std::nullopt);
    }
  }

 private:
  [[nodiscard]] std::optional<Closure> closure_of(RelationId id) const {
    return builder_.is_plain() && tuning_.rewrites.closures ? find_closure(builder_.rules_of(id)) : std::nullopt;
  }

  /// `steps` are those of its one relation, if they have a stratum already.
  void add_component(const std::vector<RelationId>& component, std::optional<RelationId> steps) {
    if (program_.relations[component.front()].iterates) return add_iterated(component);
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
      stratum.has_own_rules = stratum.has_own_rules || !builder_.rules_of(id).empty();
      if (!closures.contains(id)) {
        add_rules(id, stratum);
      } else if (schema_.classes.contains(id)) {
        add_other_rules(id, id, closures[id], stratum, builder_);
        add_labelling(id, stratum);
      } else {
        const RelationId source = steps ? *steps : add_steps(id, closures[id], builder_);
        for (frontend::Rule& rule : linear_rules(id, closures[id], source, builder_))
          builder_.add({std::move(rule)}, stratum);
      }
    }
    builder_.finish(std::move(stratum));
    for (const RelationId id : component) builder_.add_views(id);
  }

  void add_iterated(const std::vector<RelationId>& component) {
    Stratum stratum{.declared = component, .relations = component, .has_own_rules = true};
    for (const RelationId id : component) {
      for (const frontend::Rule* rule : builder_.rules_of(id)) stratum.iterated_rules.push_back(*rule);
      stratum.iterated_rules.push_back(builder_.add_facts(id));
    }
    for (const frontend::Rule& rule : stratum.iterated_rules) declare_records(rule.body, schema_);
    builder_.finish(std::move(stratum));
  }

  void add_rules(RelationId id, Stratum& stratum) {
    const frontend::Relation& relation = program_.relations[id];
    const std::optional<Rule> champion = champion_of(id);
    const bool may_stage = champion && stratum.declared.size() == 1 && has_only_outputs_ && tuning_.rewrites.best_first;
    if (may_stage && add_best_first(id, *champion, stratum, builder_)) return;
    if (champion) stratum.deletion_rules.push_back(*champion);
    builder_.add(builder_.facts_rule(id, id), stratum);
    for (const frontend::Rule* rule : builder_.rules_of(id))
      if (!champion || !rule->subsumes) builder_.add({*rule}, stratum);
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
    for (Rule& rule : labelling_rules(schema_.classes.at(id), position)) builder_.add(std::move(rule), stratum);
    stratum.deletion_rules.push_back(first_label_rule(schema_.classes.at(id).labels, position));
  }

  void add_deferred(const std::vector<RelationId>& component) {
    const RelationId first = component.front();
    Deferred deferred{.relations = component};
    for (const RelationId id : component) {
      deferred.is_forced |= program_.relations[id].demand != frontend::Demand::WhereItPays;
      if (!builder_.is_plain()) continue;
      deferred.written.push_back(builder_.add_facts(id));
      for (const frontend::Rule* rule : builder_.rules_of(id)) deferred.written.push_back(*rule);
    }
    deferred.rules = deferred.written;
    if (const auto closure = closure_of(first); closure && component.size() == 1 && !closure->has_other_recursion) {
      const std::size_t begin = builder_.stratum_count();
      deferred.steps = add_steps(first, *closure, builder_);
      deferred.rules = linear_rules(first, *closure, *deferred.steps, builder_);
      builder_.defer({.relations = {*deferred.steps}}, begin);
    }
    const std::size_t begin = builder_.stratum_count();
    add_component(component, deferred.steps);
    if (schema_.classes.contains(first)) deferred.rules.clear();
    builder_.defer(std::move(deferred), begin);
  }

  [[nodiscard]] std::optional<Rule> champion_of(RelationId id) const {
    const frontend::Relation& relation = program_.relations[id];
    const auto rules = builder_.rules_of(id);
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

  const frontend::Program& program_;
  bool has_only_outputs_;
  const Tuning& tuning_;
  ScheduleBuilder& builder_;
  Schema& schema_ = builder_.schema();
};

}  // namespace

Schedule make_schedule(const frontend::Program& program, bool has_only_outputs, const Tuning& tuning,
                       std::span<const IdentifierClass> renumbered) {
  ScheduleBuilder builder(program, tuning, renumbered);
  ComponentPlanner(program, has_only_outputs, tuning, builder).run();
  return std::move(builder).take();
}

}  // namespace warplog::planner
