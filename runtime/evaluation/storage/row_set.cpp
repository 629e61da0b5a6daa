#include "runtime/evaluation/storage/row_set.hpp"

#include <algorithm>

namespace warplog::runtime {

void RowSet::build(const StorageContext& storage, const planner::RowLayout& layout, relational::RowsView rows,
                   u64 capacity, u64 bitmap_bytes, planner::TableUse use) {
  for (;; capacity = 2 * capacity + 1) {
    clear();
    const u64 room = std::min(bitmap_bytes, storage.spare_bytes());
    table_ = {*storage.backend, planner::lay_out_table(layout.columns, use, capacity, room, storage.tuning), use};
    if (kind() == relational::TableKind::None) return;
    is_built_ = insert(*storage.backend, rows, 0);
    if (is_built_) return;
  }
}

bool RowSet::insert(Backend& backend, relational::RowsView rows, u64 first) {
  if (first == rows.words.rows()) return true;
  const auto full = Vector<u32>::zeros(backend, 1);
  backend.run(relational::FillSet{table_.view(rows.words), first, rows.words.rows() - first, full.data()});
  return kind() == relational::TableKind::Bitmap || full.to_host().front() == 0;
}

}  // namespace warplog::runtime
