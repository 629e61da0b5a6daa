#include "runtime/evaluation/storage/removed_rows.hpp"

#include <algorithm>

namespace warplog::runtime {

void RemovedRows::append(Backend& backend, relational::TensorView<const Value> rows, u64 end_of_log) {
  const u64 size = size_ + rows.rows();
  if (!log_) log_.emplace(backend, plain_layout(rows.columns() + 1), size);
  if (size > log_->capacity()) log_->grow(std::max(size, 2 * size_), size_);
  auto* const room = reinterpret_cast<Value*>(log_->first(size).words.row(size_));
  backend.run(relational::AppendPosition{rows, end_of_log, {room, rows.rows(), rows.columns() + 1}});
  size_ = size;
}

Vector<relational::RowRef> RemovedRows::find_in(StorageContext storage, relational::RowsView log) const {
  // Only a row hash leads back to its rows.
  storage.tuning.bitmaps = storage.tuning.packed_hashes = false;
  const relational::RowsView rows = log_.value().first(size_);
  RowSet set;
  set.build(storage, plain_layout(log.arity()), rows, 2 * size_, 0, planner::TableUse::Set);
  const relational::Table table = set.table().view(rows.words);
  storage.backend->run(relational::MergePositions{table});
  return find_rows(*storage.backend, log, 0, table, relational::Membership::Outdated, size_);
}

Vector<relational::RowRef> find_rows(Backend& backend, relational::RowsView rows, u64 first,
                                     const relational::Table& set, relational::Membership wanted, u64 likely) {
  for (u64 room = likely;;) {
    const auto places = Vector<relational::RowRef>::uninitialised(backend, room);
    const auto count = Vector<u64>::zeros(backend, 1);
    backend.run(relational::FindRows{rows, first, set, places.view(), count.data(), wanted});
    room = count.to_host().front();
    if (room > places.rows()) continue;
    auto found = Vector<relational::RowRef>::copy_of(backend, places.view().slice(0, room));
    if (room > 1) backend.sort(found.view(), {});
    return found;
  }
}

}  // namespace warplog::runtime
