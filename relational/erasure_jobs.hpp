// Jobs (see jobs.hpp) that take rows out of a set and of indexes, at a cost that follows those rows and their runs.
#pragma once

#include <array>

#include "relational/index.hpp"

namespace warplog::relational {

/// Whole rows, of which a table's key has some columns.
struct ErasedRows {
  TensorView<const Value> values;
  u64 key_columns;  ///< A bit for each.

  [[nodiscard]] WARPLOG_SHARED bool is_in_key(u32 column) const { return (key_columns >> column & 1) != 0; }

  [[nodiscard]] WARPLOG_SHARED auto keys_from(u64 first) const {
    return [this, first](u32 field) {
      u32 column = 0;
      for (u32 passed = 0; !is_in_key(column) || passed < field; ++column) passed += is_in_key(column) ? 1 : 0;
      return [this, first, column](u32 lane) { return values.row(first + lane)[column]; };
    };
  }
};

/// The table must have each key. Without counts, no two rows may have the same.
struct EraseKeys {
  ErasedRows rows;
  Table table;
  u32* counts = nullptr;  ///< Of the rows with each key, which stays until its last has gone.

  [[nodiscard]] u64 size() const { return rows.values.rows(); }
  [[nodiscard]] std::array<const void*, 5> buffers() const {
    return {rows.values.data(), table.fields, table.slots, table.rows.data(), counts};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      const auto key = rows.keys_from(first);
      Local<Team, u64> codes;
      encode(team, table, key, codes);
      team.each([&](u32 lane) {
        const u64 slot = find(codes[lane], key, lane);
        if (counts != nullptr && atomic::add(counts[slot], ~0U) != 1) return;
        if (table.kind == TableKind::Bitmap) return atomic::flip_bits(bit_word(table, slot), bit_mask(slot));
        atomic::store(table.slots[slot], kErased);
      });
    });
  }

 private:
  /// As find_slot, while others erase.
  template <class Key>
  [[nodiscard]] WARPLOG_SHARED u64 find(u64 code, Key key, u32 lane) const {
    if (table.kind == TableKind::Bitmap) return code;
    u64 slot = home_slot(table, code);
    while (!slot_has_key(table, atomic::load(table.slots[slot]), code, key, lane)) slot = next_slot(table, slot);
    return slot;
  }
};

/// Leaves in the runs of the rows' keys only the entries whose rows are still in the set.
struct FilterRuns {
  ErasedRows rows;
  Table keys;
  Bucket* buckets;
  TensorView<Word> entries;
  VectorView<const Payload> payload;
  Table set;
  u64 stamp;  ///< No bucket has it yet. It says that a team has taken the run.

  [[nodiscard]] u64 size() const { return rows.values.rows(); }
  [[nodiscard]] std::array<const void*, 9> buffers() const {
    return {rows.values.data(), keys.fields,    keys.slots, keys.rows.data(), buckets,
            entries.data(),     payload.data(), set.fields, set.slots};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    for (u64 row = begin; row < end; ++row)
      if (const u64 slot = team.once([&] { return take_run(row); }); slot != kAbsent) filter(team, row, buckets[slot]);
  }

 private:
  [[nodiscard]] WARPLOG_SHARED u64 take_run(u64 row) const {
    Local<OneLane, u64> code;
    encode(OneLane{}, keys, rows.keys_from(row), code);
    const u64 slot = find_slot(keys, code[0], rows.keys_from(row), 0);
    const u64 held = atomic::load(buckets[slot].stamp);
    return held != stamp && atomic::swap_if(buckets[slot].stamp, held, stamp) == held ? slot : kAbsent;
  }

  template <class Team>
  WARPLOG_SHARED void filter(Team& team, u64 row, Bucket& bucket) const {
    const TensorView<Word> run = entries.slice(bucket.start, bucket.count);
    u32 kept = 0;
    in_batches(team, 0, run.rows(), [&](u64 first) {
      const auto whole_row = [&](u32 column) {
        const u32 part = column - count_bits(rows.key_columns & ((u64{1} << column) - 1));
        return [&, column, part](u32 lane) {
          return rows.is_in_key(column) ? rows.values.row(row)[column]
                                        : payload[part].in_entry.read(run.row(first + lane));
        };
      };
      Local<Team, u64> codes;
      encode(team, set, whole_row, codes);
      team.keep([&](u32 lane) { return contains(set, codes[lane], whole_row, lane); });
      for (u32 word = 0; word < run.columns(); ++word) {
        Local<Team, Word> words;
        team.each([&](u32 lane) { words[lane] = run.row(first + lane)[word]; });
        team.sync();
        team.each_ranked([&](u32 lane, u32 rank) { run.row(kept + rank)[word] = words[lane]; });
      }
      kept += team.count();
    });
    team.sync();
    team.alone([&] { bucket.count = kept; });
  }
};

}  // namespace warplog::relational
