// How a row of 64-bit values is stored in as few words as its columns' ranges allow.
#pragma once

#include "relational/portable.hpp"
#include "relational/tensor_view.hpp"

namespace warplog::relational {

/// An interval of bit patterns, read as signed. The default is empty.
struct Range {
  Value low = INT64_MAX;
  Value high = INT64_MIN;

  static constexpr Range all() { return {INT64_MIN, INT64_MAX}; }

  [[nodiscard]] constexpr bool empty() const { return low > high; }
  [[nodiscard]] constexpr u64 span() const { return empty() ? 0 : static_cast<u64>(high) - static_cast<u64>(low); }
  [[nodiscard]] constexpr Range hull(Range other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {lesser(low, other.low), greater(high, other.high)};
  }
  [[nodiscard]] constexpr Range overlap(Range other) const {
    const Range both{greater(low, other.low), lesser(high, other.high)};
    return both.empty() ? Range{} : both;
  }
  bool operator==(const Range&) const = default;
};

/// Where a value stands in a row, as its distance from `base`: in part of one word, or in two whole words.
struct Column {
  Value base = 0;
  u64 span = 0;
  Word mask = 0;
  u16 word = 0;
  u8 shift = 0;
  bool wide = false;

  [[nodiscard]] WARPLOG_SHARED u64 offset_of(Value value) const {
    return static_cast<u64>(value) - static_cast<u64>(base);
  }

  [[nodiscard]] WARPLOG_SHARED Value read(const Word* row) const {
    u64 offset = row[word] >> shift & mask;
    if (wide) offset |= u64{row[word + 1]} << 32;
    return static_cast<Value>(static_cast<u64>(base) + offset);
  }

  /// A row's columns must be written in order: the first in a word clears the rest of it.
  WARPLOG_SHARED void write(Word* row, Value value) const {
    const u64 offset = offset_of(value);
    row[word] = static_cast<Word>(offset) << shift | (shift == 0 ? 0 : row[word]);
    if (wide) row[word + 1] = static_cast<Word>(offset >> 32);
  }

  bool operator==(const Column&) const = default;
};

struct RowsView {
  TensorView<Word> words;
  VectorView<const Column> columns;

  [[nodiscard]] WARPLOG_SHARED u32 arity() const { return static_cast<u32>(columns.rows()); }
  [[nodiscard]] WARPLOG_SHARED Value read(u64 row, u32 column) const { return columns[column].read(words.row(row)); }
};

}  // namespace warplog::relational
