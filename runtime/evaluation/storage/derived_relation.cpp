#include "runtime/evaluation/storage/derived_relation.hpp"

#include <algorithm>
#include <utility>

#include "planner/stratum/ranges.hpp"

namespace warplog::runtime {

DerivedRelation::DerivedRelation(const StorageContext& storage, std::vector<Range> ranges, u64 rows,
                                 Derivations derivations, bool is_recursive)
    : StoredRelation(storage, {}, {*storage.backend, {}, 0}),
      has_tombstones_(derivations == Derivations::MayBeDeleted) {
  // A recursion meets most rows many times, and a bitmap of this size mostly stays in a cache.
  constexpr u64 kBitmapBytesOfRecursion = u64{64} << 20;
  high_water_ = rows;
  needs_set_ = derivations != Derivations::Distinct;
  bitmap_bytes_ = is_recursive ? kBitmapBytesOfRecursion : 0;
  lay_out(std::move(ranges));
}

void DerivedRelation::prepare_to_grow() {
  needs_set_ = true;
  if (!set_.is_built() || set_.capacity() < log_.capacity()) build_set(log_.capacity());
}

std::vector<Range> DerivedRelation::wanted_ranges() const {
  if (!lost_values()) return ranges_;
  std::vector<Range> ranges = wanted_.to_host();
  std::ranges::transform(ranges_, ranges, ranges.begin(), planner::widen);
  return ranges;
}

void DerivedRelation::lay_out(std::vector<Range> ranges) {
  set_.clear();
  const planner::RowLayout layout = planner::lay_out_rows(ranges);
  const u64 capacity = capacity_for(high_water_, layout);
  RowLog log(backend(), layout, capacity);
  backend().run(relational::RepackRows{log_.first(cursor_.tail), log.first(cursor_.tail)});
  log_ = std::move(log);
  fit_to_log();
  ranges_ = std::move(ranges);
  wanted_ = Vector<Range>::from_host(backend(), std::vector<Range>(ranges_.size()));
  cursor_.out_of_range = 0;
  build_set(capacity);
}

bool DerivedRelation::insert(relational::RowsView rows) {
  make_room_for(rows.words.rows());
  for (bool has_widened = false;;) {
    const auto cursor = Vector<relational::RelationCursor>::from_host(backend(), {&cursor_, 1});
    const relational::RelationView own = view();
    backend().run(relational::InsertRows{rows, own.log, own.set, own.wanted, cursor.data()});
    const relational::RelationCursor after = cursor.to_host().front();
    if (after.out_of_range != 0) {
      cursor_.out_of_range = 1;
      lay_out(wanted_ranges());
      has_widened = true;
    } else if (after.overflowed != 0 || (set_.kind() == relational::TableKind::RowHash &&
                                         !set_.insert(backend(), log_.first(after.tail), cursor_.tail))) {
      build_set(2 * set_.capacity());
    } else {
      cursor_.tail = after.tail;
      return has_widened;
    }
  }
}

void DerivedRelation::forget_rows(u64 expected) {
  cursor_ = {};
  if (!set_.is_built() || set_.kind() != relational::TableKind::Bitmap) expect_rows(expected);
}

void DerivedRelation::rewind_round() {
  set_.clear();
  // It may have been rewound already, with no round ended since.
  rewound_rows_ = std::max(rewound_rows_, cursor_.end);
  cursor_ = {.tail = rewound_rows_, .delta_begin = cursor_.delta_begin, .end = cursor_.delta_begin};
  high_water_ = std::max(cursor_.tail, u64{1});
}

void DerivedRelation::fit_to_log() {
  if (has_tombstones_) tombstones_ = tombstones_.padded_copy(backend(), log_.capacity(), cursor_.tail);
}

Tensor<Value> DerivedRelation::living_rows(u64 first) const {
  relational::RowsView living{rows().words.slice(first, size() - first), rows().columns};
  Tensor<Word> copied;
  if (has_tombstones_) {
    copied = Tensor<Word>::uninitialised(backend(), living.words.rows(), living.words.columns());
    const auto count = Vector<u64>::zeros(backend(), 1);
    backend().run(relational::CopyLiveRows{living.words, tombstones_.data() + first, copied.view(), count.data()});
    living.words = copied.view().slice(0, count.to_host().front());
  }
  auto values = Tensor<Value>::uninitialised(backend(), living.words.rows(), living.arity());
  backend().run(relational::UnpackRows{living, 0, values.view()});
  return values;
}

std::vector<u32> DerivedRelation::tombstones_of_delta() const {
  std::vector<u32> tombstones(size() - cursor_.delta_begin);
  backend().download(tombstones.data(), tombstones_.data() + cursor_.delta_begin, std::span(tombstones).size_bytes());
  return tombstones;
}

std::vector<bool> DerivedRelation::living_delta() const {
  std::vector<bool> is_alive;
  for (const u32 tombstone : tombstones_of_delta()) is_alive.push_back(tombstone == 0);
  return is_alive;
}

void DerivedRelation::keep_of_delta(const std::vector<bool>& is_kept) {
  std::vector<u32> tombstones = tombstones_of_delta();
  for (std::size_t row = 0; row < tombstones.size(); ++row) {
    if (is_kept[row] || tombstones[row] != 0) continue;
    tombstones[row] = cursor_.epoch;
    ++cursor_.dead;
  }
  cursor_.commit_deletes();
  backend().upload(tombstones_.data() + cursor_.delta_begin, tombstones.data(), std::span(tombstones).size_bytes());
}

void DerivedRelation::compact(bool keeps_history) {
  if (cursor_.dead > 0) {
    const u64 living = size() - cursor_.dead;
    set_.clear();
    RowLog log(backend(), layout(), living);
    const auto count = Vector<u64>::zeros(backend(), 1);
    backend().run(relational::CopyLiveRows{rows().words, tombstones_.data(), log.first(living).words, count.data()});
    std::swap(log_, log);
    if (keeps_history) history_ = std::make_unique<StoredRelation>(storage_, ranges_, std::move(log), size());
    cursor_ = {.tail = living, .delta_begin = living, .end = living};
    high_water_ = living;
    if (keeps_history) build_set(living);
  }
  has_tombstones_ = false;
  tombstones_ = {};
}

void DerivedRelation::shrink() {
  // Copying a log costs time in proportion to its rows, so a large one may keep more to spare.
  constexpr u64 kLargeRows = u64{16} << 20;
  constexpr u64 kSetBytesPerRow = 32;
  bitmap_bytes_ = 0;
  high_water_ = ~u64{0};
  // A rule that probes the set has it built again, by the rows that there are now.
  if (set_.table().bytes() > kSetBytesPerRow * size() ||
      (set_.kind() != relational::TableKind::Bitmap && has_earned_bitmap()))
    set_.clear();
  if (log_.capacity() > (size() < kLargeRows ? 2 : 4) * size()) log_ = log_.copy(backend(), size(), size());
}

void DerivedRelation::append(std::span<const Value> values, u64 count) {
  const RowLog plain(backend(), plain_layout(ranges_.size()), count);
  backend().upload(plain.first(count).words.data(), values.data(), values.size_bytes());
  const relational::RowsView room = log_.first(size() + count);
  backend().run(relational::RepackRows{plain.first(count), {room.words.slice(size(), count), room.columns}});
  truncate(size() + count);
}

void DerivedRelation::note_round(RoundMark mark) {
  if (!rounds_.empty() && rounds_.back().round == mark.round) rounds_.pop_back();
  rounds_.push_back(mark);
}

std::vector<u64*> DerivedRelation::positions() {
  std::vector<u64*> ends;
  for (RoundMark& mark : rounds_) ends.push_back(&mark.end);
  return ends;
}

void DerivedRelation::move_to(const StorageContext& storage) {
  StoredRelation::move_to(storage);
  wanted_ = wanted_.copy_to(backend(), wanted_.rows(), wanted_.rows());
}

relational::RelationView DerivedRelation::view() const {
  relational::RelationView view = StoredRelation::view();
  view.wanted = wanted_.data();
  view.tombstones = tombstones_.data();
  return view;
}

void DerivedRelation::list_buffers(BufferList& buffers) const {
  StoredRelation::list_buffers(buffers);
  buffers.insert(buffers.end(), {wanted_.data(), tombstones_.data()});
}

}  // namespace warplog::runtime
