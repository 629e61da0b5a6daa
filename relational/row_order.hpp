#pragma once

#include <array>

#include "relational/rows.hpp"
#include "relational/scalar.hpp"

namespace warplog::relational {

/// A row's number, with as much of its place in a sort order as fits one word.
struct RowRef {
  u64 prefix;
  u64 row;
};

/// How a column sorts. Its sort keys lie within `bits` bits above `least`. With no bits, it is passed over.
struct SortColumn {
  Domain domain;
  u32 bits;
  u64 least;
  bool descends = false;
};

/// Orders rows by their columns.
struct RowOrder {
  RowsView rows;
  const SortColumn* columns;
  const Value* symbol_ranks;
  u32 prefixed = ~0U;  ///< The columns from this one on stay out of prefixes, as their keys may change.

  [[nodiscard]] std::array<const void*, 4> buffers() const {
    return {rows.words.data(), rows.columns.data(), columns, symbol_ranks};
  }

  [[nodiscard]] WARPLOG_SHARED u64 key(u64 row, u32 column) const {
    if (columns[column].bits == 0) return 0;
    const Value value = rows.read(row, column);
    const u64 key = sort_key(columns[column].domain, value, symbol_ranks) - columns[column].least;
    return columns[column].descends ? key ^ ~u64{0} >> (64 - columns[column].bits) : key;
  }

  [[nodiscard]] WARPLOG_SHARED u64 prefix(u64 row) const {
    return prefix_of([&](u32 column) { return key(row, column); });
  }

  template <class Key>
  [[nodiscard]] WARPLOG_SHARED u64 prefix_of(Key key_of) const {
    u64 prefix = 0;
    for (u32 column = 0, room = 64; column < lesser(rows.arity(), prefixed) && room > 0; ++column) {
      const u32 bits = lesser(columns[column].bits, room);
      if (bits == 0) continue;
      room -= bits;
      prefix |= key_of(column) >> (columns[column].bits - bits) << room;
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

}  // namespace warplog::relational
