// Most of a join's matches come to nothing: their row is known, or a probe fails. A sieve finds that out in a tight
// loop, before the matches become bindings.
//
// It serves an expand that reads one value, which a later step of its level looks up together with values of the level
// above. A key's code is a sum over its fields, so all of it but one term is worked out once for each run.
#pragma once

#include "relational/loop.hpp"

namespace warplog::relational {

template <class Team>
class Sieve {
 public:
  /// A draw takes this many batches at once, so that their trips to memory overlap.
  static constexpr u32 kDepth = Team::kDepth;
  static constexpr u32 kDrawSize = kDepth * Team::kLanes;
  static constexpr u32 kMostDraws = 8;

  WARPLOG_SHARED Sieve(const Loop& loop, const Step& expand, Value* slots)
      : loop_(loop),
        expand_(expand),
        lookup_((&expand)[expand.sieve]),
        table_(table_of(loop, lookup_)),
        column_(loop.indexes[expand.target].payload[loop.code.moves[expand.moves + expand.copy_count].from].in_entry),
        slots_(slots) {}

  /// Layouts change from launch to launch, and not all have codes.
  [[nodiscard]] WARPLOG_SHARED bool serves() const {
    return table_.kind != TableKind::RowHash && table_.kind != TableKind::None && !column_.wide;
  }

  /// Fills `team` with matches that may pass the lookup, stores their values, and returns where it stopped.
  WARPLOG_SHARED_HOT u64 skim(Team& team, Local<Team, u32>& parents, Value* values, u64 position, u64 limit,
                              u32& draws) {
    prepare();
    auto* const picks = reinterpret_cast<u64*>(values);
    u32 found = 0;
    u64 end = table_.kind == TableKind::Bitmap ? pick<u32>(picks, found, position, limit, draws)
                                               : pick<u64>(picks, found, position, limit, draws);
    team.sync();
    if (found > Team::kLanes) end = position + (picks[Team::kLanes - 1] >> kPickPositionShift) + 1;
    team.sync();
    team.begin(lesser(found, Team::kLanes));
    team.each([&, base = static_cast<u64>(column_.base)](u32 lane) {
      parents[lane] = static_cast<u16>(picks[lane] >> kPickParentShift);
      picks[lane] = base + static_cast<u32>(picks[lane]);
    });
    return end;
  }

 private:
  static constexpr u32 kPickParentShift = 32;
  static constexpr u32 kPickPositionShift = 48;

  /// `Cell` is a word of a bitmap, or a slot of a hash table.
  template <class Cell>
  struct Matches {
    Team team;
    Local<Team, u32> parents;
    Local<Team, u32> offsets;  ///< Of the values, as their entries hold them.
    Local<Team, u64> codes;
    Local<Team, Cell> cells;
  };

  template <class Cell>
  static constexpr bool kIsBitmap = sizeof(Cell) == sizeof(u32);

  template <class F>
  WARPLOG_SHARED static void in_depth(F f) {
    WARPLOG_UNROLL
    for (u32 batch = 0; batch < kDepth; ++batch) f(batch);
  }

  [[nodiscard]] WARPLOG_SHARED const u64* numbers(Slot slot) const {
    return reinterpret_cast<const u64*>(slots_) + u64{slot} * Team::kLanes;
  }

  WARPLOG_SHARED void prepare() {
    const Slot* const operands = loop_.code.operands + expand_.operands + expand_.count;
    Team all;
    all.begin(Team::kLanes);
    all.each([&](u32 lane) { partial_codes_[lane] = 0; });
    for (u32 number = 0; number < table_.field_count; ++number) {
      const Field field = table_.fields[number];
      if (operands[number] == kSievedValue) {
        rebase_ = field.column.offset_of(column_.base);
        span_ = field.column.span;
        stride_ = field.stride;
        continue;
      }
      all.each([&, values = numbers(operands[number])](u32 lane) {
        const u64 offset = field.column.offset_of(static_cast<Value>(values[lane]));
        const bool absent = offset > field.column.span || partial_codes_[lane] == kAbsent;
        partial_codes_[lane] = absent ? kAbsent : partial_codes_[lane] + offset * field.stride;
      });
    }
  }

  template <class Cell>
  WARPLOG_SHARED static Cell& cell_of(const Table& table, u64 code) {
    if constexpr (kIsBitmap<Cell>) {
      return bit_word(table, code);
    } else {
      return table.slots[home_slot(table, code)];
    }
  }

  /// In a hash table the key may also stand further on.
  template <class Cell>
  WARPLOG_SHARED static bool holds(Cell cell, u64 code) {
    return kIsBitmap<Cell> ? (cell & bit_mask(code)) != 0 : cell == code + 1 && code != kAbsent;
  }

  /// Reads the next matches, and the cells in which their keys belong. A key outside the table gets an empty one.
  template <class Cell>
  WARPLOG_SHARED void draw(Matches<Cell>* drawn, const Table& table, u64 position, u32 count) {
    const TensorView<Word> entries = loop_.indexes[expand_.target].entries;
    const u64* const ends = numbers(expand_.result);
    const u64* const origins = ends + Team::kLanes;
    const Column column = column_;
    in_depth([&](u32 batch) {
      Matches<Cell>& matches = drawn[batch];
      const u32 first = batch * Team::kLanes;
      matches.team.begin(0);
      if (first >= count) return;
      matches.team.spread(ends, position + first, lesser(count - first, Team::kLanes), matches.parents);
      matches.team.each([&, words = entries.row(position + first) + column.word](u32 lane) {
        matches.offsets[lane] = words[(origins[matches.parents[lane]] + lane) * entries.columns()];
      });
    });
    in_depth([&, rebase = rebase_, span = span_, stride = stride_](u32 batch) {
      Matches<Cell>& matches = drawn[batch];
      if (batch * Team::kLanes >= count) return;
      matches.team.fetch(partial_codes_, matches.parents, [&](u32 lane, u64 partial) {
        const u64 offset = rebase + (matches.offsets[lane] = matches.offsets[lane] >> column.shift & column.mask);
        matches.codes[lane] = offset > span || partial == kAbsent ? kAbsent : partial + offset * stride;
      });
      // With nothing to wait for between them, a CPU overlaps these loads too.
      matches.team.each([&](u32 lane) {
        const u64 code = matches.codes[lane];
        matches.cells[lane] = code == kAbsent ? 0 : atomic::glance(cell_of<Cell>(table, code));
      });
    });
  }

  template <class Cell>
  WARPLOG_SHARED u64 pick(u64* picks, u32& found, u64 first, u64 limit, u32& draws) {
    const Table table = table_;
    const bool wants_present = lookup_.kind == StepKind::Probe && !lookup_.negated;
    limit = lesser(limit, first + u64{kMostDraws} * kDrawSize);
    u64 position = first;
    for (; position < limit && found < Team::kLanes * 3 / 4; position += kDrawSize, ++draws) {
      const auto count = static_cast<u32>(lesser<u64>(kDrawSize, limit - position));
      Matches<Cell> drawn[kDepth];
      draw(drawn, table, position, count);
      in_depth([&](u32 batch) {
        Matches<Cell>& matches = drawn[batch];
        if (batch * Team::kLanes >= count) return;
        matches.team.keep([&](u32 lane) {
          const bool is_present = holds(matches.cells[lane], matches.codes[lane]);
          return wants_present ? (kIsBitmap<Cell> ? is_present : matches.cells[lane] != 0) : !is_present;
        });
        matches.team.each_ranked([&, before = position - first + u64{batch} * Team::kLanes](u32 lane, u32 rank) {
          if (found + rank >= Team::kLanes) return;
          picks[found + rank] = (before + lane) << kPickPositionShift | u64{matches.parents[lane]} << kPickParentShift |
                                matches.offsets[lane];
        });
        found += matches.team.count();
      });
    }
    return lesser(position, limit);
  }

  const Loop& loop_;
  const Step& expand_;
  const Step& lookup_;
  const Table& table_;
  const Column& column_;
  Value* slots_;

  // What each run adds to a code, and how the value's field adds the rest.
  Local<Team, u64> partial_codes_;
  u64 rebase_ = 0;
  u64 span_ = 0;
  u64 stride_ = 0;
};

}  // namespace warplog::relational
