// An ordered index lists a relation's rows by some key columns and then by one more, which bounds can search.
//
// The list has a place for each row of the log, and is sorted in segments, each of which covers the same places as its
// rows have in the log. A complete relation has one. A growing one has several, of falling sizes, and a tail of
// unsorted rows.
#pragma once

#include "relational/bounds.hpp"
#include "relational/row_order.hpp"
#include "relational/team.hpp"

namespace warplog::relational {

/// What the tree over an ordered index knows of another column, for any span of places.
enum class Summary : u8 { None, Least, Greatest, Sum };

/// Each node has the greatest, or the sum, of eight below it. The leaves are the places of the list.
struct SummaryTree {
  static constexpr u32 kFanoutBits = 3;
  static constexpr u64 kFanout = 1 << kFanoutBits;
  static constexpr u32 kMostLevels = 15;

  u64* nodes = nullptr;
  u64 level_starts[kMostLevels] = {};
  u32 levels = 0;
  Summary summary = Summary::None;
  Domain domain = Domain::Signed;

  [[nodiscard]] WARPLOG_SHARED u64& node(u32 level, u64 number) const { return nodes[level_starts[level] + number]; }
  [[nodiscard]] WARPLOG_SHARED u64 combine(u64 a, u64 b) const {
    return summary == Summary::Sum ? a + b : greater(a, b);
  }
  [[nodiscard]] WARPLOG_SHARED u64 leaf_of(Value value) const {
    return summary == Summary::Sum ? static_cast<u64>(value) : extreme_key(summary == Summary::Least, domain, value);
  }
  [[nodiscard]] WARPLOG_SHARED Value value_of(u64 leaf) const {
    return summary == Summary::Sum ? static_cast<Value>(leaf)
                                   : from_extreme_key(summary == Summary::Least, domain, leaf);
  }

  [[nodiscard]] WARPLOG_SHARED u64 fold(u64 begin, u64 end) const {
    u64 total = 0;
    for (u32 level = 0; begin < end; ++level, begin /= kFanout, end /= kFanout) {
      while (begin < end && begin % kFanout != 0) total = combine(total, node(level, begin++));
      while (begin < end && end % kFanout != 0) total = combine(total, node(level, --end));
    }
    return total;
  }

  /// The first place of [begin, end) whose leaf reaches the threshold, or `end`.
  [[nodiscard]] WARPLOG_SHARED u64 first_reaching(u64 threshold, u64 begin, u64 end) const {
    for (u32 level = 0; begin < end;) {
      if (node(level, begin >> kFanoutBits * level) >= threshold) {
        if (level-- == 0) return begin;
        continue;
      }
      begin += u64{1} << kFanoutBits * level;
      while (level + 1 < levels && begin % (kFanout << kFanoutBits * level) == 0) ++level;
    }
    return end;
  }

  /// The place after the last such one, or `begin`.
  [[nodiscard]] WARPLOG_SHARED u64 after_last_reaching(u64 threshold, u64 begin, u64 end) const {
    for (u32 level = 0; begin < end;) {
      if (node(level, (end - 1) >> kFanoutBits * level) >= threshold) {
        if (level-- == 0) return end;
        continue;
      }
      end -= u64{1} << kFanoutBits * level;
      while (level + 1 < levels && end % (kFanout << kFanoutBits * level) == 0) ++level;
    }
    return begin;
  }
};

struct Ordering {
  static constexpr u32 kMostSegments = 32;

  const RowRef* list = nullptr;
  RowOrder order;  ///< Of the key columns, then the ordered one. Its rows are the log as it was when it was sorted.
  bool has_whole_prefixes = false;  ///< Whether equal prefixes mean equal columns.
  Arc keys;                         ///< That the ordered column can have.
  Arc summary_keys;
  SummaryTree tree;
  u32 segments = 0;
  u64 segment_starts[kMostSegments + 1] = {};  ///< The last is that of the tail.

  [[nodiscard]] WARPLOG_SHARED u32 key_count() const { return order.rows.arity() - 1; }
  [[nodiscard]] WARPLOG_SHARED u64 sorted_rows() const { return segment_starts[segments]; }
};

/// A job (see jobs.hpp): writes the nodes of one level of a tree, from `first` on.
struct Summarise {
  SummaryTree tree;
  u32 level;
  u64 first;
  u64 count;
  // For the leaves.
  const RowRef* list;
  TensorView<Word> rows;
  Column column;
  const u32* tombstones;

  [[nodiscard]] u64 size() const { return count; }
  [[nodiscard]] std::array<const void*, 4> buffers() const { return {tree.nodes, list, rows.data(), tombstones}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, first + begin, first + end, [&](u64 number) {
      u64 total = 0;
      if (level > 0) {
        for (u64 child = 0; child < SummaryTree::kFanout; ++child)
          total = tree.combine(total, tree.node(level - 1, number * SummaryTree::kFanout + child));
      } else if (const u64 row = list[number].row; tombstones == nullptr || tombstones[row] == 0) {
        total = tree.leaf_of(column.read(rows.row(row)));
      }
      tree.node(level, number) = total;
    });
  }
};

}  // namespace warplog::relational
