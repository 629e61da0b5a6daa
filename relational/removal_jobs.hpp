// Jobs (see jobs.hpp) that take rows out of a log. The others keep their order, which tells the rounds that they came
// in.
#pragma once

#include <array>

#include "relational/row_order.hpp"
#include "relational/table.hpp"

namespace warplog::relational {

/// How many of the sorted places in [low, high) lie before `row`, plus `low`.
WARPLOG_SHARED u64 count_before(const RowRef* places, u64 low, u64 high, u64 row) {
  while (low < high) {
    const u64 middle = (low + high) / 2;
    if (places[middle].row < row) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// The last value of a row of full-width columns.
WARPLOG_SHARED u64& position_in(const Table& set, u64 row) {
  return reinterpret_cast<u64*>(set.rows.row(row))[set.field_count];
}

/// Of the equal rows of a row hash, gives the one that the table names the latest of their positions.
struct MergePositions {
  Table set;

  [[nodiscard]] u64 size() const { return set.rows.rows(); }
  [[nodiscard]] std::array<const void*, 3> buffers() const { return {set.fields, set.slots, set.rows.data()}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      const auto key = key_of_rows(set, first);
      Local<Team, u64> codes;
      encode(team, set, key, codes);
      team.each([&](u32 lane) {
        const u64 named = row_slot::row_of(set.slots[find_slot(set, codes[lane], key, lane)]);
        if (named != first + lane) atomic::raise_to(position_in(set, named), position_in(set, first + lane));
      });
    });
  }
};

/// Copies rows, each followed by a position.
struct AppendPosition {
  TensorView<const Value> from;
  u64 position;
  TensorView<Value> to;

  [[nodiscard]] u64 size() const { return from.rows(); }
  [[nodiscard]] std::array<const void*, 2> buffers() const { return {from.data(), to.data()}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end, [&](u64 row) {
      for (u32 column = 0; column < from.columns(); ++column) to.row(row)[column] = from.row(row)[column];
      to.row(row)[from.columns()] = static_cast<Value>(position);
    });
  }
};

/// Which rows a search lists.
enum class Membership : u8 {
  Present,
  Absent,
  /// The set's own rows end in a position, and it has the row with one that lies after the row's.
  Outdated,
};

/// Lists rows, numbered from `first`, by whether a set has them. `count` also counts those for which there was no room.
struct FindRows {
  RowsView rows;
  u64 first;
  Table set;
  VectorView<RowRef> places;
  u64* count;
  Membership wanted = Membership::Present;

  [[nodiscard]] u64 size() const { return rows.words.rows(); }
  [[nodiscard]] std::array<const void*, 7> buffers() const {
    return {rows.words.data(), rows.columns.data(), set.fields, set.slots, set.rows.data(), places.data(), count};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 at) {
      const auto key = [&](u32 field) {
        return [column = rows.columns[field], words = rows.words, at](u32 lane) {
          return column.read(words.row(at + lane));
        };
      };
      Local<Team, u64> codes;
      encode(team, set, key, codes);
      team.keep([&](u32 lane) {
        if (wanted != Membership::Outdated)
          return contains(set, codes[lane], key, lane) == (wanted == Membership::Present);
        const u64 slot = find_slot(set, codes[lane], key, lane);
        return slot != kAbsent && first + at + lane < position_in(set, row_slot::row_of(set.slots[slot]));
      });
      take_numbers(team, *count, [&](u32 lane, u64 place) {
        if (place < places.rows()) places[place] = {first + at + lane, first + at + lane};
      });
    });
  }
};

/// Copies all rows but those at the sorted places.
struct CopyOtherRows {
  TensorView<Word> from;
  VectorView<const RowRef> places;
  TensorView<Word> to;

  [[nodiscard]] u64 size() const { return from.rows(); }
  [[nodiscard]] std::array<const void*, 3> buffers() const { return {from.data(), places.data(), to.data()}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    u64 passed = count_before(places.data(), 0, places.rows(), begin);
    in_batches(team, begin, end, [&](u64 first) {
      const u64 low = passed;
      if (low < places.rows() && places[low].row < first + Team::kLanes)
        passed = count_before(places.data(), low, lesser(low + Team::kLanes, places.rows()), first + Team::kLanes);
      team.each([&](u32 lane) {
        const u64 row = first + lane;
        const u64 before = count_before(places.data(), low, passed, row);
        if (before < passed && places[before].row == row) return;
        for (u32 word = 0; word < from.columns(); ++word) to.row(row - before)[word] = from.row(row)[word];
      });
    });
  }
};

/// Turns positions in a log into those that they become without the rows at the sorted places.
struct ShiftPositions {
  VectorView<u64> positions;
  VectorView<const RowRef> places;

  [[nodiscard]] u64 size() const { return positions.rows(); }
  [[nodiscard]] std::array<const void*, 2> buffers() const { return {positions.data(), places.data()}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end,
              [&](u64 at) { positions[at] -= count_before(places.data(), 0, places.rows(), positions[at]); });
  }
};

}  // namespace warplog::relational
