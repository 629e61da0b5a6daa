#include "runtime/evaluation/maintenance/run_changes.hpp"

#include <utility>

#include "planner/rewrite/renumbering.hpp"
#include "runtime/evaluation/query_context.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using frontend::Term;

/// The pairs that `labels` has and `others` lacks. One element of each is among the `changed` rows of the first.
std::vector<planner::Rule> pairs_only_in(RelationId labels, RelationId others, RelationId changed) {
  planner::Rule blank;
  const auto variable = [&] { return planner::add_variable(blank, Kind::Number); };
  const Term x = variable();
  const Term y = variable();
  const Term label = variable();
  const Term of_x = variable();
  const Term of_y = variable();
  std::vector<planner::Rule> rules;
  for (const std::vector<Term>& pair : {std::vector{x, y}, std::vector{y, x}}) {
    blank.head.terms = pair;
    blank.body.atoms = {{changed, {x, label}}, {labels, {y, label}}};
    for (const Term& element : pair) rules.emplace_back(blank).body.negations = {{others, {element, Term::wildcard()}}};
    frontend::Body& apart = rules.emplace_back(blank).body;
    apart.atoms.insert(apart.atoms.end(), {{others, {x, of_x}}, {others, {y, of_y}}});
    apart.comparisons = {{frontend::Comparator::NotEqual, Kind::Number, of_x, of_y}};
  }
  return rules;
}

using RowsPointer = std::unique_ptr<StoredRelation>;

/// Adds the `rows` that `others` lacks. Any of the three may be null.
void add_difference(const RowsPointer& rows, const RowsPointer& others, const StorageContext& storage,
                    std::unique_ptr<FactList>& to) {
  if (!rows) return;
  FactList none(storage, rows->ranges().size());
  const auto places = rows->find(others ? *others : none, {0, rows->size()}, relational::Membership::Absent);
  if (places.rows() == 0) return;
  if (!to) to = std::make_unique<FactList>(storage, rows->ranges().size());
  to->append(rows->gather(places).view());
}

}  // namespace

std::shared_ptr<const RunChanges> combine(const std::shared_ptr<const RunChanges>& first,
                                          const std::shared_ptr<const RunChanges>& second,
                                          const StorageContext& storage) {
  if (first->is_everything || (!second->is_everything && second->of_relation.empty())) return first;
  if (second->is_everything || first->of_relation.empty()) return second;
  auto both = std::make_shared<RunChanges>();
  for (const RunChanges* run : {first.get(), second.get()})
    for (const auto& [id, rows] : run->of_relation) both->of_relation.try_emplace(id);
  const RunChanges::Rows unchanged;
  for (auto& [id, net] : both->of_relation) {
    const RunChanges::Rows& earlier = first->of_relation.contains(id) ? first->of_relation.at(id) : unchanged;
    const RunChanges::Rows& later = second->of_relation.contains(id) ? second->of_relation.at(id) : unchanged;
    std::unique_ptr<FactList> added;
    std::unique_ptr<FactList> removed;
    for (const auto& [one, other] : {std::pair(&earlier, &later), std::pair(&later, &earlier)}) {
      add_difference(one->added, other->removed, storage, added);
      add_difference(one->removed, other->added, storage, removed);
    }
    net = {std::move(added), std::move(removed)};
  }
  return both;
}

RelationId list_changes(QueryContext& context, const RunChanges& changes, RelationId relation, Change change) {
  if (changes.is_everything && change == Change::Added) return context.rows_of(relation);
  const auto found = changes.of_relation.find(relation);
  if (found == changes.of_relation.end()) return context.scratch().add_like(relation, "unchanged");
  const planner::Schema& schema = context.catalog().schema();
  const RelationId stored = schema.stored(relation);
  const auto copy = [&](const std::unique_ptr<StoredRelation>& rows) {
    return context.scratch().adopt(stored, "changed", rows ? rows->rows_from(0) : nullptr);
  };
  if (stored == relation) return copy(change == Change::Added ? found->second.added : found->second.removed);

  const std::vector<Kind> kinds = schema[relation].columns;
  const RelationId added = copy(found->second.added);
  const RelationId removed = copy(found->second.removed);
  planner::Rule kept = planner::copy_rule(context.catalog().schema(), stored, 0, {});
  kept.body.negations.push_back({added, kept.head.terms});
  const RelationId before = context.derive({Kind::Number, Kind::Number},
                                           {kept, planner::copy_rule(context.catalog().schema(), removed, 0, {})});
  return context.derive(
      kinds, change == Change::Added ? pairs_only_in(stored, before, added) : pairs_only_in(before, stored, removed));
}

}  // namespace warplog::runtime
