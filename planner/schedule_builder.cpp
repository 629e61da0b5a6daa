#include "planner/schedule_builder.hpp"

#include <set>
#include <utility>

#include "planner/demand/binding_passing.hpp"
#include "planner/demand/deferred_strata.hpp"
#include "planner/rewrite/closures.hpp"
#include "planner/rewrite/equivalence.hpp"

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

}  // namespace

ScheduleBuilder::ScheduleBuilder(const frontend::Program& program, const Tuning& tuning,
                                 std::span<const IdentifierClass> renumbered)
    : program_(program),
      rules_by_head_(rules_by_head(program)),
      schedule_{schema_of(program)},
      lowering_(schedule_.schema, schedule_.strata, tuning),
      renumbering_(renumbered, schedule_, lowering_) {}

void ScheduleBuilder::begin_component(std::span<const RelationId> component) {
  is_plain_ = is_plain_fixpoint(program_, component, rules_by_head_);
}

RelationId ScheduleBuilder::declare_like(RelationId id, const std::string& prefix) {
  return schema().add({prefix + schema()[id].name, schema()[id].columns});
}

Rule ScheduleBuilder::facts_rule(RelationId id, RelationId head) const {
  Rule copy = copy_rule(schedule_.schema, schedule_.schema.given(id), id, program_.relations[id].position);
  copy.is_fact = true;
  renumbering_.number_head(copy);
  copy.head.relation = head;
  return copy;
}

frontend::Rule ScheduleBuilder::add_facts(RelationId id) {
  const RelationId facts = declare_like(id, "facts of ");
  Stratum stratum{.relations = {facts}};
  add(facts_rule(id, facts), stratum);
  finish(std::move(stratum));
  const Rule copy = copy_rule(schema(), facts, id, program_.relations[id].position);
  return static_cast<const frontend::Rule&>(copy);
}

void ScheduleBuilder::add(Rule rule, Stratum& stratum) {
  // An equivalence relation is closed, so no pair can be taken from it.
  if (rule.subsumes && schema().classes.contains(rule.head.relation)) return;
  bool calls = false;
  for_each_read(rule.body, [&](RelationId id) { calls |= schedule_.deferred.contains(id); });
  // Where the order of rules or rounds matters, all are lowered together, and what they read is derived whole.
  if (!calls || !is_plain_) return lowering_.add_written(std::move(rule), stratum);
  declare_records(rule.body, schema());
  stratum.calling_rules.push_back(std::move(rule));
}

void ScheduleBuilder::finish(Stratum stratum) {
  schedule_.strata.push_back(std::move(stratum));
  note_footprints(schedule_, finished_);
  finished_ = schedule_.strata.size();
}

void ScheduleBuilder::add_views(RelationId id) {
  const frontend::Relation& relation = program_.relations[id];
  if (schema().classes.contains(id)) {
    const RelationId labels = schema().classes.at(id).labels;
    lowering_.add({pairs_rule(id, labels, relation.position)}, schedule_.views[id] = {.relations = {id}});
    const RelationId count = schedule_.pair_counts[id] = schema().add({"size of " + relation.name, {Kind::Unsigned}});
    Stratum counting{.relations = {count}};
    lowering_.add({size_rule(count, labels, relation.position)}, counting);
    schedule_.strata.push_back(std::move(counting));
  }
  renumbering_.add_view(id, relation.position);
}

void ScheduleBuilder::defer(Deferred deferred, std::size_t begin) {
  note_footprints(schedule_, finished_);
  defer_strata(schedule_, std::move(deferred), finished_ = begin);
}

Schedule ScheduleBuilder::take() && {
  for (std::size_t at = 0; at < schedule_.strata.size(); ++at) schedule_.strata[at].number = at + 1;
  schema().share();
  return std::move(schedule_);
}

}  // namespace warplog::planner
