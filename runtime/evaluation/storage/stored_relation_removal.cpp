// The members of StoredRelation that find rows and take them out.

#include "runtime/evaluation/storage/stored_relation.hpp"

namespace warplog::runtime {

Vector<relational::RowRef> StoredRelation::find(StoredRelation& other, relational::RowSpan span,
                                                relational::Membership wanted) const {
  other.require_set();
  const relational::RowsView searched{rows().words.slice(span.begin, span.end - span.begin), rows().columns};
  const u64 likely = wanted == relational::Membership::Absent ? ~u64{0} : other.size();
  return find_rows(backend(), searched, span.begin, other.view().set, wanted, std::min(likely, searched.words.rows()));
}

Tensor<Value> StoredRelation::gather(const Vector<relational::RowRef>& places) const {
  auto values = Tensor<Value>::uninitialised(backend(), places.rows(), rows().arity());
  backend().run(relational::GatherRows{rows(), places.view(), values.view()});
  return values;
}

void StoredRelation::erase(relational::TensorView<const Value> rows) {
  removed_.append(backend(), rows, size());
  backend().run(relational::EraseKeys{{rows, planner::all_columns(rows.columns())}, view().set});
  truncate(size());
}

void StoredRelation::purge() {
  if (!has_removed_rows()) return;
  purge_log();
  if (set_.is_built() && set_.kind() == relational::TableKind::RowHash) build_set(set_.capacity());
}

void StoredRelation::purge_log() {
  if (!has_removed_rows()) return;
  const Vector<relational::RowRef> places = removed_.find_in(storage_, rows());
  const std::vector<u64*> marks = positions();
  std::vector<u64> shifted;
  for (const u64* mark : marks) shifted.push_back(*mark);
  const auto on_device = Vector<u64>::from_host(backend(), shifted);
  backend().run(relational::ShiftPositions{on_device.view(), places.view()});
  shifted = on_device.to_host();

  RowLog log(backend(), layout(), log_.capacity());
  backend().run(
      relational::CopyOtherRows{log_.first(cursor_.tail).words, places.view(), log.first(cursor_.tail).words});
  log_ = std::move(log);
  removed_ = {};
  for (std::size_t at = 0; at < marks.size(); ++at) *marks[at] = shifted[at];
  for (u64* position : {&cursor_.delta_begin, &cursor_.end, &cursor_.tail}) *position -= places.rows();
  cursor_.purged += places.rows();
}

}  // namespace warplog::runtime
