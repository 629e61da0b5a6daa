#include "runtime/evaluation/storage/keyed_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "planner/stratum/print.hpp"
#include "relational/errors.hpp"

namespace warplog::runtime {
namespace {

/// A key takes 80 bytes. Building a small directory again costs mostly a launch, and a large one mostly its keys.
u64 room_for(u64 keys) {
  constexpr u64 kSpareKeys = 1 << 16;
  return 2 * keys + std::min(6 * keys, kSpareKeys);
}

}  // namespace

KeyedIndex::KeyedIndex(const StorageContext& storage, const StoredRelation& relation, const planner::IndexKey& key,
                       double keys, Growth growth)
    : storage_(storage),
      relation_(&relation),
      columns_(key.columns),
      holding_(key.holding),
      growth_(growth),
      // Counts cost memory, so a relation gets them only once it has lost rows.
      counts_rows_(key.holding == planner::Holding::Nothing &&
                   key.columns != planner::all_columns(relation.ranges().size()) &&
                   (relation.has_removed_rows() || purged_ > 0)) {
  if (growth == Growth::Never && (!storage.tuning.fixed_indexes || relation.size() > relational::kMaxRun))
    growth_ = Growth::Later;
  const bool growing = growth == Growth::Now;
  std::vector<relational::Payload> payload;
  std::vector<Range> payload_ranges;
  const bool has_runs = holding_ == planner::Holding::Run;
  if (has_runs && relation.has_tombstones()) {
    payload.push_back({.is_row_number = true});
    payload_ranges.push_back({0, relational::row_slot::kRowMask});
  }
  for (std::size_t number = 0; number < relation.ranges().size(); ++number) {
    const relational::Column& column = relation.layout().columns[number];
    if ((key.columns & planner::column_bit(number)) != 0) {
      key_.push_back(column);
    } else if (has_runs) {
      payload.push_back({column, {}});
      payload_ranges.push_back(relation.ranges()[number]);
    }
  }
  const planner::RowLayout entry = planner::lay_out_rows(payload_ranges);
  for (std::size_t part = 0; part < payload.size(); ++part) payload[part].in_entry = entry.columns[part];
  payload_ = Vector<relational::Payload>::from_host(*storage.backend, payload);

  const planner::Tuning& tuning = storage.tuning;
  const u64 rows = tuning.trusts_estimates() ? relation.size() : 0;
  // A sample tends to miss rare keys, and a table that fills up is built again.
  const u64 likely_keys = std::min(static_cast<u64>(2 * keys), rows);
  const u64 entries =
      growing ? 8 * rows + tuning.initial_rows : std::max<u64>(growth_ == Growth::Never ? relation.size() : rows, 1);
  entries_ = Tensor<Word>::uninitialised(
      *storage.backend, growing ? std::min(entries, 3 * rows + (u64{16} << 20)) : entries, entry.words);
  start_over(growing ? room_for(likely_keys / 2) + tuning.initial_rows : likely_keys);
}

void KeyedIndex::start_over(u64 keys) {
  Backend& backend = *storage_.backend;
  keys_ = {};
  runs_ = {};
  buckets_ = {};
  touched_ = {};
  champions_ = {};
  counts_ = {};
  cursor_ = {};
  using enum planner::TableUse;
  const bool has_buckets = holding_ == planner::Holding::Run && growth_ != Growth::Never;
  const planner::TableUse use = holding_ == planner::Holding::Nothing ? Set : has_buckets ? Directory : FixedDirectory;
  const planner::TableUse sizing = counts_rows_ ? FixedDirectory : use;
  keys_ = {backend, planner::lay_out_table(key_, sizing, keys, storage_.spare_bytes(), storage_.tuning), use};
  if (counts_rows_) counts_ = Vector<u32>::zeros(backend, keys_.layout().places);
  if (holding_ == planner::Holding::Champion) champions_ = Vector<u64>::zeros(backend, keys_.layout().places);
  if (holding_ == planner::Holding::Run && !has_buckets)
    runs_ = Vector<relational::Run>::zeros(backend, keys_.layout().places);
  if (!has_buckets) return;
  buckets_ = Vector<relational::Bucket>::zeros(backend, keys_.layout().places);
  touched_ = Vector<u64>::uninitialised(backend, keys_.layout().places);
}

std::string_view KeyedIndex::layout_name() const {
  const relational::TableKind kind = keys_.layout().kind;
  return kind == relational::TableKind::Bitmap && holding_ != planner::Holding::Nothing ? "array"
                                                                                        : planner::to_string(kind);
}

relational::IndexView KeyedIndex::view(u32 relation) const {
  return {.keys = keys_.view(relation_->rows().words),
          .slot_count = keys_.layout().places,
          .runs = runs_.data(),
          .buckets = buckets_.data(),
          .touched = touched_.data(),
          .champions = champions_.data(),
          .counts = counts_.data(),
          .key_capacity = keys_.layout().capacity,
          .entries = entries_.view(),
          .payload = payload_.view(),
          .relation = relation,
          .growing = growth_ == Growth::Now,
          .cursor = cursor_};
}

void KeyedIndex::list_buffers(BufferList& buffers) const {
  keys_.list_buffers(buffers);
  buffers.insert(buffers.end(), {runs_.data(), buckets_.data(), touched_.data(), champions_.data(), counts_.data(),
                                 payload_.data(), entries_.data()});
}

bool KeyedIndex::can_erase() const {
  if (holding_ == planner::Holding::Run) return growth_ != Growth::Never;
  const bool has_whole_rows = columns_ == planner::all_columns(relation_->ranges().size());
  return holding_ == planner::Holding::Nothing &&
         (has_whole_rows || (counts_rows_ && relation_->size() <= std::numeric_limits<u32>::max()));
}

void KeyedIndex::erase(relational::TensorView<const Value> rows) {
  const relational::IndexView index = view(0);
  const relational::ErasedRows erased{rows, columns_};
  if (holding_ == planner::Holding::Nothing)
    return storage_.backend->run(relational::EraseKeys{erased, index.keys, index.counts});
  // No delta's stamp is so large.
  const u64 stamp = u64{1} << 63 | ++erasures_;
  storage_.backend->run(relational::FilterRuns{erased, index.keys, index.buckets, index.entries, index.payload,
                                               relation_->view().set, stamp});
}

void KeyedIndex::follow_log() {
  const u64 purged = relation_->cursor().purged - purged_;
  purged_ += purged;
  if (purged == 0 || cursor_.counted == 0) return;
  if (keys_.layout().kind == relational::TableKind::RowHash) return start_over(keys_.layout().capacity);
  // It had all the rows when the last was removed.
  cursor_.rows -= purged;
  cursor_.counted -= purged;
  cursor_.last_batch = relational::kAbsent;
}

void KeyedIndex::make_room(bool is_between_passes) {
  if (cursor_.run_too_long != 0)
    throw relational::OutOfMemory(
        fmt::format("an index cannot hold more than {} rows for one key", relational::kMaxRun));
  // One that is filling up would soon end a launch of its own.
  constexpr u64 kFewRows = u64{1} << 16;
  const bool anticipates = is_between_passes && growth_ == Growth::Now && storage_.tuning.trusts_estimates() &&
                           relation_->size() < kFewRows && rows() == relation_->size();
  const bool is_hashed = keys_.layout().kind != relational::TableKind::Bitmap;
  if (anticipates && cursor_.entries_full == 0 && 2 * cursor_.entries > entries_.rows())
    entries_.grow(4 * entries_.rows(), entries_.rows());
  if (cursor_.keys_full != 0 || (anticipates && is_hashed && 2 * cursor_.keys > keys_.layout().capacity)) {
    start_over(room_for(cursor_.keys_full != 0 ? std::max(cursor_.keys, keys_.layout().capacity) : cursor_.keys));
  } else if (cursor_.entries_full != 0) {
    // A large tensor grows in place, so a step costs it only a launch.
    constexpr u64 kLongStep = u64{24} << 20;
    const u64 wanted = std::exchange(cursor_.entries, entries_.rows());
    entries_.grow(wanted + std::clamp(kLongStep, wanted / 4, 3 * wanted), entries_.rows());
    cursor_.entries_full = 0;
  }
}

}  // namespace warplog::runtime
