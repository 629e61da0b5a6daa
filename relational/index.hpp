#pragma once

#include "relational/bit_rows.hpp"
#include "relational/ordering.hpp"
#include "relational/relation.hpp"

namespace warplog::relational {

/// One key's contiguous run of entries. Those of old rows come first.
struct alignas(32) Bucket {
  u64 start;
  u32 count;
  u32 old_count;  ///< Valid if `stamp` is the present delta's; otherwise every entry is old.
  u64 stamp;
  u32 capacity;
  u32 incoming;  ///< Rows counted but not yet given room.
};

/// A run of an index that is built once, in a fifth of the room.
struct alignas(8) Run {
  u32 start;
  u32 count;
};

struct EntrySpan {
  u64 start = 0;
  u32 count = 0;
};

/// An index has one of the two arrays. With the stamp of the present delta, the span has only the old rows.
WARPLOG_SHARED EntrySpan run_at(const Run* runs, const Bucket* buckets, u64 slot, u64 delta = kAbsent) {
  if (runs != nullptr) {
    const Run run = runs[slot];
    return {run.start, run.count};
  }
  const Bucket& bucket = buckets[slot];
  return {bucket.start, delta != kAbsent && bucket.stamp == delta ? bucket.old_count : bucket.count};
}

/// Keeps a run's capacity, which doubles, within 32 bits.
constexpr u64 kMaxRun = u64{1} << 31;

/// No delta has stamp 0.
WARPLOG_SHARED u64 stamp_of(const RelationCursor& cursor) { return cursor.delta_begin + cursor.purged + 1; }

/// A column outside the key: its place in a row of the relation, and in an entry.
struct Payload {
  Column in_row;
  Column in_entry;
  bool is_row_number = false;
};

/// Which of two rows wins a key.
enum class Priority : u8 {
  Least,  ///< By their content.
  Greatest,
  Scattered,  ///< By their last column times kScatter.
  Earliest,   ///< That of an earlier round or tier, and then the least.
  Latest,     ///< The later in the log.
};

/// Odd, and far from any simple fraction of 2^64, so that products order numbers as if at random.
constexpr u64 kScatter = 0x9E3779B97F4A7C15;

/// The terms on which rows compete for a key; see contest.hpp.
struct Contest {
  u32 shapes = 0;  ///< Where those of the relation's columns begin in `Code::shapes`.
  Priority priority = Priority::Least;
  bool has_other_keys = false;

  bool operator==(const Contest&) const = default;
};

struct alignas(kCacheLine) IndexCursor {
  u64 rows = 0;        ///< The index holds the relation's rows before this one.
  u64 counted = 0;     ///< Ahead of `rows` only while the index waits for more entries.
  u64 last_batch = 0;  ///< The first of the rows that it took in last.
  u64 keys = 0;
  u64 touched = 0;
  u64 entries = 0;
  u32 keys_full = 0;     ///< The index must be built again, larger, or its tail sorted.
  u32 entries_full = 0;  ///< It goes on where it stopped once it has room for `entries`.
  u32 run_too_long = 0;
  u32 has_long_run = 0;  ///< No chain can read it any more.
};

/// Maps some of a relation's columns to the rest of each row. Without runs or buckets it only says which keys exist
/// or, with champions, which row holds each.
struct IndexView {
  Table keys;
  u64 slot_count = 0;         ///< Of `keys`, also if it is a bitmap.
  Run* runs = nullptr;        ///< One for each slot, if the relation is complete.
  Bucket* buckets = nullptr;  ///< Or one of these.
  u64* touched = nullptr;     ///< The buckets with incoming rows.
  u64* champions = nullptr;
  u32* counts = nullptr;               ///< Of the rows that have each key, if it has no runs and rows may be removed.
  const Ordering* ordering = nullptr;  ///< If set, only `key_capacity`, `relation` and `cursor` are too.
  BitRows bits;                        ///< If it has words, only `relation` and `cursor` are set too.
  Contest contest;
  u64 key_capacity = 0;  ///< Or how long an ordered index's tail may be.
  TensorView<Word> entries;
  VectorView<const Payload> payload;
  u32 relation = 0;
  bool growing = false;  ///< Whether runs get spare room.
  IndexCursor cursor;

  WARPLOG_SHARED void prefetch_run(u64 slot) const {
    runs != nullptr ? prefetch(runs + slot) : prefetch(buckets + slot);
  }
};

}  // namespace warplog::relational
