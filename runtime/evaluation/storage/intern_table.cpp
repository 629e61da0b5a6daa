#include "runtime/evaluation/storage/intern_table.hpp"

#include <algorithm>

namespace warplog::runtime {

InternTable::InternTable(const StorageContext& storage, std::size_t arity)
    : StoredRelation(storage, std::vector(arity, Range::all()), {*storage.backend, plain_layout(arity), 0}) {
  // Only a row hash knows its rows' numbers.
  storage_.tuning.bitmaps = storage_.tuning.packed_hashes = false;
  high_water_ = storage.tuning.initial_rows;
  log_.grow(capacity_for(high_water_, layout()), 0);
  build_set(log_.capacity());
}

void InternTable::expect(u64 rows) {
  if (size() + rows > high_water_) reserve(2 * size() + rows, false);
}

void InternTable::append(std::span<const Value> values, u64 count) {
  expect(count);
  const u64 first = size();
  backend().upload(log_.first(first).words.row(first), values.data(), values.size_bytes());
  truncate(first + count);
  if (!set_.insert(backend(), rows(), first)) build_set(2 * set_.capacity());
}

relational::RelationView InternTable::view() const {
  relational::RelationView view = StoredRelation::view();
  view.interns = true;
  return view;
}

void InternTable::take_cursor(const relational::RelationCursor& cursor) {
  cursor_ = cursor;
  // No rule reads a delta of it, so there is none to keep apart.
  cursor_.end = std::min(cursor.tail, log_.capacity());
}

}  // namespace warplog::runtime
