// Work on whole relations between launches. A back end runs `job(team, begin, end)` on every part of [0, size()).
#pragma once

#include <array>
#include <variant>

#include "relational/answer_jobs.hpp"
#include "relational/erasure_jobs.hpp"
#include "relational/exchange_jobs.hpp"
#include "relational/fingerprints.hpp"
#include "relational/ordering.hpp"
#include "relational/partition_jobs.hpp"
#include "relational/removal_jobs.hpp"
#include "relational/row_order.hpp"
#include "relational/selection_jobs.hpp"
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

/// Copies the rows that have not died, and counts them.
struct CopyLiveRows {
  TensorView<Word> from;
  const u32* tombstones;
  TensorView<Word> to;
  u64* count;

  [[nodiscard]] u64 size() const { return from.rows(); }
  [[nodiscard]] std::array<const void*, 4> buffers() const { return {from.data(), tombstones, to.data(), count}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      team.keep([&](u32 lane) { return tombstones[first + lane] == 0; });
      take_numbers(team, *count, [&](u32 lane, u64 place) {
        for (u32 word = 0; word < from.columns(); ++word) to.row(place)[word] = from.row(first + lane)[word];
      });
    });
  }
};

/// Adds `rows` of a set's own rows to it, from number `from` on.
struct FillSet {
  Table set;
  u64 from;
  u64 rows;
  u32* full;

  [[nodiscard]] u64 size() const { return rows; }
  [[nodiscard]] std::array<const void*, 4> buffers() const { return {set.fields, set.slots, set.rows.data(), full}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, from + begin, from + end, [&](u64 first) {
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

/// Lists rows from `first` on, ready to be sorted.
struct ListRows {
  RowOrder order;
  VectorView<RowRef> list;
  u64 first = 0;

  [[nodiscard]] u64 size() const { return list.rows(); }
  [[nodiscard]] std::array<const void*, 5> buffers() const {
    const auto read = order.buffers();
    return {read[0], read[1], read[2], read[3], list.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end, [&](u64 at) { list[at] = {order.prefix(first + at), first + at}; });
  }
};

using Job =
    std::variant<RepackRows, FillSet, MeasureRanges, GatherRows, ListRows, SampleRows, ListRowsUpTo, CopyLiveRows,
                 NumberRequests, CountOff, FoldBindings, SumInOrder, FinishAnswers, FindRows, CopyOtherRows,
                 ShiftPositions, MergePositions, AppendPosition, EraseKeys, FilterRuns, StoreAnswers, FingerprintRounds,
                 ImportColumn, UnpackRows, MarkValues, LookUpKey, Summarise, SelectRows, PartitionRows, InsertRows>;

}  // namespace warplog::relational
