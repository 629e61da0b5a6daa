// The members of Catalog that take rows out of a relation.

#include "relational/errors.hpp"
#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

Tensor<Value> Catalog::rows_among(RelationId id, RelationId others) {
  const StoredRelation& candidates = purged(others);
  return candidates.gather(candidates.find(relation(id), {0, candidates.size()}));
}

bool Catalog::removes_lazily(RelationId id, u64 count) {
  const auto removed = static_cast<double>(peek(id).removed_rows() + count);
  return updatable_ && removed <= storage_.tuning.removed_share * static_cast<double>(rows(id));
}

std::vector<planner::IndexKey> Catalog::indexes_behind(RelationId id) {
  std::vector<planner::IndexKey> keys;
  for (auto known = indexes_.lower_bound({id}); known != indexes_.lower_bound({id + 1}); ++known)
    if (known->second->can_erase() && index(known->first).rows() < rows(id)) keys.push_back(known->first);
  return keys;
}

void Catalog::remove_rows(RelationId id, relational::TensorView<const Value> doomed) {
  if (doomed.rows() == 0) return;
  const bool is_lazy = removes_lazily(id, doomed.rows());
  StoredRelation& stored = relation(id);
  stored.require_set();
  stored.erase(doomed);
  for (auto known = indexes_.lower_bound({id}); known != indexes_.lower_bound({id + 1});) {
    // A list's repeated rows would be counted twice.
    const bool stays =
        is_lazy && !schema()[id].is_list && known->second->can_erase() && index(known->first).rows() == stored.size();
    if (stays) known->second->erase(doomed);
    known = stays ? std::next(known) : indexes_.erase(known);
  }
  if (is_lazy) return;
  entries_[id].sample.reset();
  try {
    stored.purge();
  } catch (const relational::OutOfMemory&) {
    // The rows are gone all the same, and whoever reads the log tries again.
  }
}

StoredRelation& Catalog::purged(RelationId id) {
  relation(id).purge();
  return relation(id);
}

}  // namespace warplog::runtime
