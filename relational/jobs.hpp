// Work on whole relations between launches. A back end runs `job(team, begin, end)` on every part of [0, size()).
#pragma once

#include <array>
#include <variant>

#include "relational/scalar.hpp"
#include "relational/table.hpp"

namespace warplog::relational {

/// Stores rows again under other columns.
struct RepackRows {
  RowsView from;
  RowsView to;

  [[nodiscard]] u64 size() const { return from.words.rows(); }
  [[nodiscard]] std::array<const void*, 4> buffers() const {
    return {from.words.data(), from.columns.data(), to.words.data(), to.columns.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      for (u32 column = 0; column < from.arity(); ++column)
        team.each([&](u32 lane) {
          to.columns[column].write(to.words.row(first + lane), from.columns[column].read(from.words.row(first + lane)));
        });
    });
  }
};

/// Adds a set's own first `rows` rows to it.
struct FillSet {
  Table set;
  u64 rows;
  u32* full;

  [[nodiscard]] u64 size() const { return rows; }
  [[nodiscard]] std::array<const void*, 4> buffers() const { return {set.fields, set.slots, set.rows.data(), full}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      const auto key = key_of_rows(set, first);
      Local<Team, u64> codes;
      encode(team, set, key, codes);
      team.each([&](u32 lane) {
        if (insert(set, codes[lane], key, lane, first + lane).slot == kAbsent) atomic::store(*full, 1U);
      });
    });
  }
};

/// Widens each column's range to cover the rows.
struct MeasureRanges {
  RowsView rows;
  Range* ranges;

  [[nodiscard]] u64 size() const { return rows.words.rows(); }
  [[nodiscard]] std::array<const void*, 3> buffers() const { return {rows.words.data(), rows.columns.data(), ranges}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    for (u32 number = 0; number < rows.arity(); ++number) {
      const Column column = rows.columns[number];
      Local<Team, Value> lows;
      Local<Team, Value> highs;
      team.begin(Team::kLanes);
      team.each([&](u32 lane) { lows[lane] = highs[lane] = column.read(rows.words.row(begin)); });
      in_batches(team, begin, end, [&](u64 first) {
        team.each([&](u32 lane) {
          const Value value = column.read(rows.words.row(first + lane));
          lows[lane] = lesser(lows[lane], value);
          highs[lane] = greater(highs[lane], value);
        });
      });
      team.begin(Team::kLanes);
      team.each([&](u32 lane) {
        atomic::lower_to(ranges[number].low, lows[lane]);
        atomic::raise_to(ranges[number].high, highs[lane]);
      });
    }
  }
};

/// A row's number, with as much of its place in a sort order as fits one word.
struct RowRef {
  u64 prefix;
  u64 row;
};

/// Unpacks the chosen rows.
struct GatherRows {
  RowsView rows;
  VectorView<const RowRef> chosen;
  TensorView<Value> values;

  [[nodiscard]] u64 size() const { return chosen.rows(); }
  [[nodiscard]] std::array<const void*, 4> buffers() const {
    return {rows.words.data(), rows.columns.data(), chosen.data(), values.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      for (u32 column = 0; column < rows.arity(); ++column)
        team.each([&](u32 lane) {
          values.row(first + lane)[column] = rows.columns[column].read(rows.words.row(chosen[first + lane].row));
        });
    });
  }
};

/// How a column sorts. Its sort keys lie within `bits` bits above `least`.
struct SortColumn {
  Domain domain;
  u32 bits;
  u64 least;
};

/// Orders rows by their columns.
struct RowOrder {
  RowsView rows;
  const SortColumn* columns;
  const Value* symbol_ranks;

  [[nodiscard]] std::array<const void*, 4> buffers() const {
    return {rows.words.data(), rows.columns.data(), columns, symbol_ranks};
  }

  [[nodiscard]] WARPLOG_SHARED u64 key(u64 row, u32 column) const {
    const Value value = rows.columns[column].read(rows.words.row(row));
    return sort_key(columns[column].domain, value, symbol_ranks) - columns[column].least;
  }

  [[nodiscard]] WARPLOG_SHARED u64 prefix(u64 row) const {
    u64 prefix = 0;
    for (u32 column = 0, room = 64; column < rows.arity() && room > 0; ++column) {
      const u32 bits = lesser(columns[column].bits, room);
      if (bits == 0) continue;
      room -= bits;
      prefix |= key(row, column) >> (columns[column].bits - bits) << room;
    }
    return prefix;
  }

  WARPLOG_SHARED bool operator()(const RowRef& a, const RowRef& b) const {
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    for (u32 column = 0; column < rows.arity(); ++column)
      if (key(a.row, column) != key(b.row, column)) return key(a.row, column) < key(b.row, column);
    return false;
  }
};

/// Lists every row, ready to be sorted.
struct ListRows {
  RowOrder order;
  VectorView<RowRef> list;

  [[nodiscard]] u64 size() const { return list.rows(); }
  [[nodiscard]] std::array<const void*, 5> buffers() const {
    const auto read = order.buffers();
    return {read[0], read[1], read[2], read[3], list.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      team.each([&](u32 lane) { list[first + lane] = {order.prefix(first + lane), first + lane}; });
    });
  }
};

using Job = std::variant<RepackRows, FillSet, MeasureRanges, GatherRows, ListRows>;

}  // namespace warplog::relational
