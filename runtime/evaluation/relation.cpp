#include "runtime/evaluation/relation.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "planner/ranges.hpp"

namespace warplog::runtime {
namespace {

/// Full-width columns from 0, in which a row has the very bytes of its values.
planner::RowLayout plain_layout(std::size_t arity) {
  planner::RowLayout layout = planner::lay_out_rows(std::vector(arity, Range::all()));
  for (relational::Column& column : layout.columns) column.base = 0;
  return layout;
}

}  // namespace

Relation::Relation(const Workshop& workshop, std::vector<Range> ranges, u64 rows, Arrivals arrivals)
    : workshop_(workshop),
      high_water_(rows),
      log_(*workshop.backend, {}, 0),
      needs_set_(arrivals != Arrivals::Distinct),
      can_die_(arrivals == Arrivals::MayDie) {
  lay_out(std::move(ranges));
}

Relation::Relation(const Workshop& workshop, std::size_t arity)
    : workshop_(workshop),
      ranges_(arity, Range::all()),
      high_water_(~u64{0}),
      log_(*workshop.backend, plain_layout(arity), 0) {}

relational::TensorView<Value> Relation::append_blank(u64 count) {
  const u64 rows = size();
  if (rows + count > log_.capacity()) log_.grow(std::max(rows + count, rows + rows / 2), rows);
  cursor_.delta_begin = cursor_.end = cursor_.tail = rows + count;
  return {reinterpret_cast<Value*>(log_.first(rows).words.row(rows)), count, static_cast<u32>(ranges_.size())};
}

void Relation::append(std::span<const Value> values, u64 count) {
  workshop_.backend->upload(append_blank(count).data(), values.data(), values.size_bytes());
}

void Relation::append(relational::TensorView<const Value> rows) {
  workshop_.backend->copy(append_blank(rows.rows()).data(), rows.data(), rows.bytes());
}

void Relation::start_interning() {
  interns_ = true;
  // Only a wide set knows its rows' numbers.
  workshop_.tuning.dense_tables = workshop_.tuning.packed_tables = false;
  high_water_ = 2 * size() + workshop_.tuning.initial_rows;
  log_.grow(capacity_for(high_water_, layout()), size());
  answers_ = Vector<relational::Answer>::uninitialised(*workshop_.backend, 0);
  build_set(log_.capacity());
}

void Relation::intern(std::span<const Value> values, u64 count) {
  const u64 first = size();
  append(values, count);
  if (size() > high_water_ || !fill_set(first)) start_interning();
}

std::unique_ptr<Relation> Relation::rows_from(u64 first) const {
  const relational::TensorView<Word> words = rows().words.slice(first, size() - first);
  auto copy = std::make_unique<Relation>(workshop_, ranges_.size());
  copy->ranges_ = ranges_;
  copy->log_ = RowStore(*workshop_.backend, layout(), words.rows());
  workshop_.backend->copy(copy->log_.first(0).words.data(), words.data(), words.bytes());
  copy->truncate(words.rows());
  return copy;
}

Vector<relational::RowRef> Relation::find(Relation& wanted, relational::RowSpan span) const {
  Backend& backend = *workshop_.backend;
  wanted.require_set();
  const relational::RowsView searched{rows().words.slice(span.begin, span.end - span.begin), rows().columns};
  // A list may have a row more than once.
  for (u64 room = wanted.size();;) {
    const auto places = Vector<relational::RowRef>::uninitialised(backend, room);
    const auto count = Vector<u64>::zeros(backend, 1);
    backend.run(relational::FindRows{searched, span.begin, wanted.view().set, places.view(), count.data()});
    room = count.to_host().front();
    if (room > places.rows()) continue;
    auto found = Vector<relational::RowRef>::copy_of(backend, places.view().slice(0, room));
    if (room > 1) backend.sort(found.view(), {});
    return found;
  }
}

void Relation::remove(Relation& doomed) {
  Backend& backend = *workshop_.backend;
  const Vector<relational::RowRef> places = find(doomed, {0, size()});
  if (places.rows() == 0) return;
  std::vector<u64> ends;
  std::ranges::transform(rounds_, std::back_inserter(ends), &RoundMark::end);
  const auto shifted = Vector<u64>::from_host(backend, ends);
  backend.run(relational::ShiftPositions{shifted.view(), places.view()});
  ends = shifted.to_host();

  RowStore log(backend, layout(), log_.capacity());
  backend.run(relational::CopyOtherRows{rows().words, places.view(), log.first(size()).words});
  const bool is_bitmap = has_set_ && set_kind() == relational::TableKind::Dense;
  if (is_bitmap) backend.run(relational::ClearBits{view().set, places.view()});
  log_ = std::move(log);
  truncate(size() - places.rows());
  for (std::size_t at = 0; at < ends.size(); ++at) rounds_[at].end = ends[at];
  if (has_set_ && !is_bitmap) build_set(set_.layout().capacity);
}

void Relation::note_round(RoundMark mark) {
  if (!rounds_.empty() && rounds_.back().round == mark.round) rounds_.pop_back();
  rounds_.push_back(mark);
}

relational::RowsView Relation::unanswered() const {
  const relational::RowsView all = rows();
  return {all.words.slice(answered_, size() - answered_), all.columns};
}

void Relation::add_answers(relational::VectorView<const relational::Answer> answers) {
  if (answered_ + answers.rows() > answers_.rows()) answers_.grow(log_.capacity(), answered_);
  workshop_.backend->copy(answers_.data() + answered_, answers.data(), answers.bytes());
  answered_ += answers.rows();
}

void Relation::cover_deaths() {
  if (!can_die_) return;
  auto deaths = Vector<u32>::zeros(*workshop_.backend, log_.capacity());
  workshop_.backend->copy(deaths.data(), deaths_.data(), cursor_.tail * sizeof(u32));
  deaths_ = std::move(deaths);
}

Tensor<Value> Relation::living_rows(u64 first) const {
  Backend& backend = *workshop_.backend;
  relational::RowsView living{rows().words.slice(first, size() - first), rows().columns};
  Tensor<Word> copied;
  if (can_die_) {
    copied = Tensor<Word>::uninitialised(backend, living.words.rows(), living.words.columns());
    const auto count = Vector<u64>::zeros(backend, 1);
    backend.run(relational::CopyLiveRows{living.words, deaths_.data() + first, copied.view(), count.data()});
    living.words = copied.view().slice(0, count.to_host().front());
  }
  auto values = Tensor<Value>::uninitialised(backend, living.words.rows(), living.arity());
  backend.run(relational::UnpackRows{living, 0, values.view()});
  return values;
}

void Relation::bury_dead(bool keeps_history) {
  Backend& backend = *workshop_.backend;
  if (cursor_.dead > 0) {
    const u64 living = size() - cursor_.dead;
    set_ = {};
    RowStore log(backend, layout(), living);
    const auto count = Vector<u64>::zeros(backend, 1);
    backend.run(relational::CopyLiveRows{rows().words, deaths_.data(), log.first(living).words, count.data()});
    if (keeps_history) {
      history_ = std::make_unique<Relation>(workshop_, ranges_.size());
      history_->log_ = std::move(log_);
      history_->rounds_ = std::move(rounds_);
      history_->ranges_ = ranges_;
      history_->truncate(size());
    }
    log_ = std::move(log);
    cursor_ = {.tail = living, .delta_begin = living, .end = living};
    high_water_ = living;
    build_set(living);
  }
  can_die_ = false;
  deaths_ = {};
}

relational::RelationView Relation::view() const {
  const relational::RowsView log = log_.first(log_.capacity());
  return {.log = log,
          .set = set_.view(log.words),
          .high_water = high_water_,
          .wanted = wanted_.data(),
          .interns = interns_,
          .answers = answers_.view().slice(0, answered_),
          .deaths = deaths_.data(),
          .cursor = cursor_};
}

void Relation::list_buffers(BufferList& buffers) const {
  log_.list_buffers(buffers);
  set_.list_buffers(buffers);
  buffers.insert(buffers.end(), {wanted_.data(), deaths_.data(), answers_.data()});
}

void Relation::take_cursor(const relational::RelationCursor& cursor) {
  cursor_ = cursor;
  // No rule scans what is interned, so there is no delta to keep apart.
  if (interns_) cursor_.end = std::min(cursor.tail, log_.capacity());
}

u64 Relation::capacity_for(u64 rows, const planner::RowLayout& layout) const {
  return std::min(rows + std::min(rows, workshop_.rows_in_flight()), planner::key_space(layout.columns));
}

/// A launch costs more than the memory of a small relation. A large one grows in place, so small steps are cheap.
u64 Relation::next_high_water(u64 rows) const {
  constexpr u64 kSmall = u64{16} << 20;
  constexpr u64 kLarge = u64{64} << 20;
  const u64 wished = rows < kSmall ? 3 * rows : rows < kLarge ? rows : rows * 3 / 10;
  const u64 affordable = workshop_.backend->pool().available() / 2 / (sizeof(Word) * std::max(layout().words, 1U));
  return rows + std::max({std::min(wished, affordable), rows / 50, u64{1}});
}

void Relation::require_set() {
  needs_set_ = true;
  if (!has_set_) build_set(size());
}

void Relation::prepare_to_grow() {
  needs_set_ = true;
  if (!has_set_ || set_.layout().capacity < log_.capacity()) build_set(log_.capacity());
}

void Relation::restart_round() {
  if (set_kind() == relational::TableKind::None) cursor_.tail = cursor_.end;
}

void Relation::make_room() {
  const bool lost_rows = cursor_.overflowed != 0;
  if (!lost_rows && cursor_.tail <= high_water_) return;
  high_water_ = next_high_water(std::max(cursor_.tail, high_water_));
  cursor_.tail = std::min(cursor_.tail, log_.capacity());
  cursor_.overflowed = 0;

  const u64 capacity = capacity_for(high_water_, layout());
  const u64 set_capacity = set_.layout().capacity;
  const bool keeps_set = !lost_rows && capacity <= set_capacity;
  if (!keeps_set) set_ = {};
  log_.grow(capacity, cursor_.tail);
  cover_deaths();
  // Rehashing costs as much as the rows did, so a hash table at least doubles.
  if (!keeps_set) build_set(capacity <= set_capacity ? set_capacity : std::max(capacity, 2 * set_capacity));
}

std::vector<Range> Relation::wanted_ranges() const {
  if (!lost_values()) return ranges_;
  std::vector<Range> ranges = wanted_.to_host();
  std::ranges::transform(ranges_, ranges, ranges.begin(), planner::widen);
  return ranges;
}

void Relation::lay_out(std::vector<Range> ranges) {
  Backend& backend = *workshop_.backend;
  set_ = {};
  planner::RowLayout layout = planner::lay_out_rows(ranges);
  const u64 capacity = capacity_for(high_water_, layout);
  RowStore log(backend, std::move(layout), capacity);
  backend.run(relational::RepackRows{log_.first(cursor_.tail), log.first(cursor_.tail)});
  log_ = std::move(log);
  cover_deaths();
  ranges_ = std::move(ranges);
  wanted_ = Vector<Range>::from_host(backend, std::vector<Range>(ranges_.size()));
  cursor_.out_of_range = 0;
  build_set(capacity);
}

void Relation::build_set(u64 rows) {
  Backend& backend = *workshop_.backend;
  const planner::TableUse use = needs_set_ ? planner::TableUse::Set : planner::TableUse::RangeCheck;
  set_ = {};
  has_set_ = false;
  set_ = {backend, planner::lay_out_table(layout().columns, use, rows, workshop_.spare_bytes(), workshop_.tuning), use};
  if (set_kind() == relational::TableKind::None) return;
  has_set_ = fill_set(0);
  if (!has_set_) build_set(2 * rows);
}

/// Returns whether the rows fit.
bool Relation::fill_set(u64 first) {
  if (first == cursor_.tail) return true;
  const auto full = Vector<u32>::zeros(*workshop_.backend, 1);
  workshop_.backend->run(relational::FillSet{view().set, first, cursor_.tail - first, full.data()});
  return set_kind() == relational::TableKind::Dense || full.to_host().front() == 0;
}

}  // namespace warplog::runtime
