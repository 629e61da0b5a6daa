#include "runtime/evaluation/index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "relational/errors.hpp"

namespace warplog::runtime {

Index::Index(const Workshop& workshop, const Relation& relation, const planner::IndexKey& key, double keys,
             bool growing)
    : workshop_(workshop), relation_(&relation), holding_(key.holding), growing_(growing) {
  std::vector<relational::Payload> payload;
  std::vector<Range> payload_ranges;
  const bool has_runs = holding_ == planner::Holding::Run;
  if (has_runs && relation.can_die()) {
    payload.push_back({.is_row_number = true});
    payload_ranges.push_back({0, relational::wide_slot::kRowMask});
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
  payload_ = Vector<relational::Payload>::from_host(*workshop.backend, payload);

  const planner::Tuning& tuning = workshop.tuning;
  const u64 rows = tuning.trusts_estimates() ? relation.size() : 0;
  // A sample tends to miss rare keys, and a table that fills up is built again.
  const u64 likely_keys = std::min(static_cast<u64>(4 * keys), rows);
  const u64 entries = growing ? 8 * rows + tuning.initial_rows : std::max<u64>(rows, 1);
  entries_ = Tensor<Word>::uninitialised(*workshop.backend, std::min(entries, 3 * rows + (u64{16} << 20)), entry.words);
  start_over(growing ? 4 * likely_keys + tuning.initial_rows : likely_keys);
}

void Index::start_over(u64 keys) {
  Backend& backend = *workshop_.backend;
  keys_ = {};
  buckets_ = {};
  touched_ = {};
  champions_ = {};
  cursor_ = {};
  keys_ = {backend, planner::lay_out_table(key_, use(), keys, workshop_.spare_bytes(), workshop_.tuning), use()};
  if (holding_ == planner::Holding::Champion) champions_ = Vector<u64>::zeros(backend, keys_.layout().places);
  if (holding_ != planner::Holding::Run) return;
  buckets_ = Vector<relational::Bucket>::zeros(backend, keys_.layout().places);
  touched_ = Vector<u64>::uninitialised(backend, keys_.layout().places);
}

relational::IndexView Index::view(u32 relation) const {
  return {.keys = keys_.view(relation_->rows().words),
          .buckets = buckets_.data(),
          .touched = touched_.data(),
          .champions = champions_.data(),
          .key_capacity = keys_.layout().capacity,
          .entries = entries_.view(),
          .payload = payload_.view(),
          .relation = relation,
          .growing = growing_,
          .cursor = cursor_};
}

void Index::list_buffers(BufferList& buffers) const {
  keys_.list_buffers(buffers);
  buffers.insert(buffers.end(),
                 {buckets_.data(), touched_.data(), champions_.data(), payload_.data(), entries_.data()});
}

void Index::make_room() {
  if (cursor_.run_too_long != 0)
    throw relational::OutOfMemory(
        fmt::format("an index cannot hold more than {} rows for one key", relational::kMaxRun));
  if (cursor_.keys_full != 0) {
    start_over(4 * std::max(cursor_.keys, keys_.layout().capacity));
  } else if (cursor_.entries_full != 0) {
    constexpr u64 kSmall = u64{64} << 20;
    const u64 wanted = std::exchange(cursor_.entries, entries_.rows());
    entries_.grow(wanted < kSmall ? 4 * wanted : wanted + wanted / 2, entries_.rows());
    cursor_.entries_full = 0;
  }
}

}  // namespace warplog::runtime
