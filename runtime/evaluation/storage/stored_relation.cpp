#include "runtime/evaluation/storage/stored_relation.hpp"

#include <algorithm>
#include <utility>

namespace warplog::runtime {
namespace {

/// A program may have hundreds of small relations, so their rows must pay for a bitmap. A large one's is bounded by
/// what its hash table would take.
u64 earned_bitmap_bytes(u64 rows) {
  constexpr u64 kManyRows = u64{1} << 19;
  return rows * (rows < kManyRows ? 256 : 4096);
}

/// A launch costs more than the memory of a small relation. A large one grows in place, so small steps are cheap.
u64 next_high_water(u64 rows, u64 affordable) {
  constexpr u64 kSmall = u64{16} << 20;
  constexpr u64 kLarge = u64{64} << 20;
  const u64 wished = rows < kSmall ? 3 * rows : rows < kLarge ? rows : rows * 3 / 10;
  return rows + std::max({std::min(wished, affordable), rows / 50, u64{1}});
}

}  // namespace

StoredRelation::StoredRelation(const StorageContext& storage, std::vector<Range> ranges, RowLog log, u64 rows)
    : storage_(storage), ranges_(std::move(ranges)), log_(std::move(log)) {
  truncate(rows);
}

void StoredRelation::require_set() {
  needs_set_ = true;
  // A probe that misses walks to the end of its cluster, which is short only in a sparse table.
  constexpr u64 kFewRows = 1 << 16;
  if (!set_.is_built()) build_set(size() + std::max(size() / 2, std::min(7 * size(), kFewRows)));
}

void StoredRelation::build_set(u64 capacity) {
  purge_log();
  set_.build(storage_, layout(), log_.first(cursor_.tail), capacity, bitmap_bytes_ + earned_bitmap_bytes(cursor_.tail),
             needs_set_ ? planner::TableUse::Set : planner::TableUse::RangeCheck);
  hashed_ = cursor_.tail + cursor_.purged;
}

bool StoredRelation::has_earned_bitmap() const {
  const u64 room = std::min(earned_bitmap_bytes(size()), storage_.spare_bytes());
  return planner::lay_out_table(layout().columns, planner::TableUse::Set, size(), room, storage_.tuning).kind ==
         relational::TableKind::Bitmap;
}

std::unique_ptr<StoredRelation> StoredRelation::rows_from(u64 first) const {
  const relational::TensorView<Word> words = rows().words.slice(first, size() - first);
  RowLog log(backend(), layout(), words.rows());
  backend().copy(log.first(0).words.data(), words.data(), words.bytes());
  return std::make_unique<StoredRelation>(storage_, ranges_, std::move(log), words.rows());
}

std::unique_ptr<StoredRelation> StoredRelation::replicate(const StorageContext& storage) const {
  return std::make_unique<StoredRelation>(storage, ranges_, log_.copy(*storage.backend, size(), size()), size());
}

void StoredRelation::move_to(const StorageContext& storage) {
  const bool grows = high_water_ != ~u64{0};
  set_.clear();
  purge_log();
  // A launch that ran out of memory may have lost rows.
  cursor_.tail = std::min(cursor_.tail, log_.capacity());
  storage_.workers = storage.workers;
  const u64 capacity = grows ? std::max(capacity_for(high_water_, layout()), cursor_.tail) : cursor_.tail;
  log_ = log_.copy(*storage.backend, capacity, cursor_.tail);
  storage_.backend = storage.backend;
  fit_to_log();
  if (grows) build_set(capacity);
}

relational::RelationView StoredRelation::view() const {
  const relational::RowsView log = log_.first(log_.capacity());
  // A log with room for every possible row can still be filled by rows that are removed and come back.
  const u64 high_water = std::min(high_water_, log_.capacity());
  return {.log = log, .set = set_.table().view(log.words), .high_water = high_water, .cursor = cursor_};
}

void StoredRelation::list_buffers(BufferList& buffers) const {
  log_.list_buffers(buffers);
  set_.table().list_buffers(buffers);
}

u64 StoredRelation::capacity_for(u64 high_water, const planner::RowLayout& layout) const {
  const u64 wished = high_water + std::min(high_water, storage_.rows_in_flight());
  // A row that comes back stands twice in the log until that is purged.
  return has_removed_rows() ? wished : std::min(wished, planner::key_space(layout.columns));
}

void StoredRelation::make_room() {
  const bool lost_rows = std::exchange(cursor_.overflowed, 0) != 0;
  if (!lost_rows && cursor_.tail <= high_water_) return;
  const u64 high_water = grown_high_water();
  cursor_.tail = std::min(cursor_.tail, log_.capacity());
  reserve(high_water, lost_rows);
}

u64 StoredRelation::grown_high_water() const {
  const u64 affordable = backend().pool().available() / 2 / (sizeof(Word) * std::max(layout().words, 1U));
  return next_high_water(std::max(cursor_.tail, high_water_), affordable);
}

void StoredRelation::make_room_for(u64 rows) {
  const u64 needed = cursor_.tail + rows;
  if (needed <= high_water_) return;
  // Between launches a step costs nothing but the memory, unless a hash table has to grow with it.
  constexpr u64 kManyRows = 1 << 22;
  const bool steps_are_cheap = needed > kManyRows && needed <= set_.capacity();
  reserve(steps_are_cheap ? needed + needed / 32 : std::max(needed, grown_high_water()), false);
}

void StoredRelation::expect_rows(u64 rows) {
  high_water_ = std::max({rows, cursor_.tail, storage_.tuning.initial_rows});
  bitmap_bytes_ = std::max(bitmap_bytes_, earned_bitmap_bytes(rows));
  // The set comes first, as a bitmap is taken only while there is memory to spare.
  const u64 capacity = capacity_for(high_water_, layout());
  build_set(capacity);
  log_.grow(capacity, cursor_.tail);
  fit_to_log();
}

void StoredRelation::reserve(u64 high_water, bool rebuilds_set) {
  high_water_ = high_water;
  const u64 capacity = capacity_for(high_water_, layout());
  const u64 set_capacity = set_.capacity();
  rebuilds_set = rebuilds_set || capacity > set_capacity;
  if (rebuilds_set) set_.clear();
  log_.grow(capacity, cursor_.tail);
  fit_to_log();
  // Rehashing costs as much as the rows did, so a hash table at least doubles.
  if (rebuilds_set) build_set(capacity <= set_capacity ? set_capacity : std::max(capacity, 2 * set_capacity));
}

}  // namespace warplog::runtime
