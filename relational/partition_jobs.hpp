// Jobs (see jobs.hpp) that cut a relation into parts, and put parts together.
#pragma once

#include <array>

#include "relational/partitioning.hpp"
#include "relational/relation.hpp"
#include "relational/scalar.hpp"

namespace warplog::relational {

constexpr u32 kNoColumn = ~0U;

/// Gives each live lane's row the values of `key` (see table.hpp). It stores each word once and reads none, as the rows
/// may lie across a bus.
template <class Team, class Key>
WARPLOG_SHARED void store_rows(const Team& team, const RowsView& to, Local<Team, u64>& places, Key key) {
  Local<Team, Word> words;
  for (u32 number = 0; number < to.arity(); ++number) {
    const Column column = to.columns[number];
    const auto value = key(number);
    const bool ends_word = number + 1 == to.arity() || to.columns[number + 1].shift == 0;
    team.each([&](u32 lane) {
      const u64 offset = column.offset_of(value(lane));
      words[lane] = static_cast<Word>(offset) << column.shift | (column.shift == 0 ? 0 : words[lane]);
      if (ends_word) to.words.row(places[lane])[column.word] = words[lane];
      if (column.wide) to.words.row(places[lane])[column.word + 1] = static_cast<Word>(offset >> 32);
    });
  }
}

WARPLOG_SHARED auto key_of_rows(const RowsView& rows, u64 first) {
  return [rows, first](u32 number) {
    return [column = rows.columns[number], words = rows.words, first](u32 lane) {
      return column.read(words.row(first + lane));
    };
  };
}

/// Appends the rows whose sort key in one column lies between two bounds, and finds the least and the greatest key of
/// all.
struct SelectRows {
  struct Totals {
    u64 rows = 0;
    u64 least = ~u64{0};
    u64 greatest = 0;
  };

  RowsView from;
  u32 column;
  Domain domain;
  const Value* symbol_ranks;
  u64 low;
  u64 high;
  RowsView to;
  Totals* totals;

  [[nodiscard]] u64 size() const { return from.words.rows(); }
  [[nodiscard]] std::array<const void*, 6> buffers() const {
    return {from.words.data(), from.columns.data(), symbol_ranks, to.words.data(), to.columns.data(), totals};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    u64 least = ~u64{0};
    u64 greatest = 0;
    in_batches(team, begin, end, [&](u64 first) {
      const auto values = key_of_rows(from, first);
      team.keep([&, value = values(column)](u32 lane) {
        const u64 key = sort_key(domain, value(lane), symbol_ranks);
        least = lesser(least, key);
        greatest = greater(greatest, key);
        return key >= low && key <= high;
      });
      Local<Team, u64> places;
      take_numbers(team, totals->rows, [&](u32 lane, u64 place) { places[lane] = place; });
      store_rows(team, to, places, values);
    });
    atomic::lower_to(totals->least, least);
    atomic::raise_to(totals->greatest, greatest);
  }
};

/// Copies each row into the region of the rank that is to get it.
struct PartitionRows {
  RowsView from;
  u32 local_column;  ///< If there is one, it has the local numbers of `rank` by `local_partitioning`.
  u32 rank;
  HashPartitioning local_partitioning;

  u32 key;  ///< Without one, all rows go to the first region.
  HashPartitioning partitioning;
  bool numbers_locally;
  /// The rows with these keys go by a hash of all their values, or else to every rank.
  VectorView<const Value> heavy_keys;
  bool copies_heavy_keys;

  RowsView to;
  u64* ends;  ///< For each region, the row after its last so far.

  [[nodiscard]] u64 size() const { return from.words.rows(); }
  [[nodiscard]] std::array<const void*, 6> buffers() const {
    return {from.words.data(), from.columns.data(), heavy_keys.data(), to.words.data(), to.columns.data(), ends};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      Local<Team, Value> locals;
      Local<Team, Value> keys;
      Local<Team, u32> owners;
      if (local_column != kNoColumn)
        team.each([&, stored = key_of_rows(from, first)(local_column)](u32 lane) {
          locals[lane] = local_partitioning.value_of(stored(lane), rank);
        });
      const auto values = [&](u32 column) {
        return [&, stored = key_of_rows(from, first)(column), is_local = column == local_column](u32 lane) {
          return is_local ? locals[lane] : stored(lane);
        };
      };
      const auto send = [&](const Team& senders) {
        Local<Team, u64> places;
        senders.take_places(ends, partitioning.ranks, owners, places);
        store_rows(senders, to, places, [&](u32 column) {
          return [&, value = values(column), is_key = column == key](u32 lane) {
            return is_key ? keys[lane] : value(lane);
          };
        });
      };

      if (key == kNoColumn) {
        team.each([&](u32 lane) { owners[lane] = 0; });
        return send(team);
      }
      team.each([&, value = values(key)](u32 lane) {
        const HashPartitioning::Place place = partitioning.place(value(lane));
        owners[lane] = place.owner;
        keys[lane] = numbers_locally ? place.local : value(lane);
      });
      if (heavy_keys.rows() == 0) return send(team);

      Team heavy = team;
      heavy.keep([&](u32 lane) { return is_heavy(keys[lane]); });
      team.keep([&](u32 lane) { return !is_heavy(keys[lane]); });
      send(team);
      if (!heavy.any()) return;
      for (u32 copy = 0; copy < (copies_heavy_keys ? partitioning.ranks : 1); ++copy) {
        heavy.each([&](u32 lane) {
          u64 hash = 0;
          for (u32 column = 0; !copies_heavy_keys && column < from.arity(); ++column)
            hash = mix(mix(hash) + static_cast<u64>(values(column)(lane)));
          owners[lane] = copies_heavy_keys ? copy : static_cast<u32>(scale(hash, partitioning.ranks));
        });
        send(heavy);
      }
    });
  }

 private:
  [[nodiscard]] WARPLOG_SHARED bool is_heavy(Value value) const {
    for (u64 at = 0; at < heavy_keys.rows(); ++at)
      if (heavy_keys[at] == value) return true;
    return false;
  }
};

/// Adds distinct rows to a relation that has room for all, as an emit would. A row hash is only read, and has to take
/// the new rows afterwards.
struct InsertRows {
  RowsView from;
  RowsView log;
  Table set;
  Range* wanted;
  RelationCursor* cursor;

  [[nodiscard]] u64 size() const { return from.words.rows(); }
  [[nodiscard]] std::array<const void*, 8> buffers() const {
    return {from.words.data(), from.columns.data(), log.words.data(), log.columns.data(),
            set.fields,        set.slots,           wanted,           cursor};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      const auto key = key_of_rows(from, first);
      Local<Team, u64> codes;
      encode(team, set, key, codes);
      team.keep([&](u32 lane) {
        if (codes[lane] == kAbsent) {
          for (u32 column = 0; column < log.arity(); ++column) {
            atomic::lower_to(wanted[column].low, key(column)(lane));
            atomic::raise_to(wanted[column].high, key(column)(lane));
          }
          atomic::store(cursor->out_of_range, 1U);
          return false;
        }
        if (set.kind == TableKind::RowHash) return !contains(set, codes[lane], key, lane);
        const Claim claim = insert(set, codes[lane], key, lane, 0);
        if (claim.slot == kAbsent) atomic::store(cursor->overflowed, 1U);
        return claim.fresh;
      });
      take_numbers(team, cursor->tail, [&](u32 lane, u64 place) { codes[lane] = place; });
      store_rows(team, log, codes, key);
    });
  }
};

}  // namespace warplog::relational
