// A binary relation as a matrix of bits: a row for each value of its key column, and a bit for each value of the other.
#pragma once

#include "relational/relation.hpp"

namespace warplog::relational {

/// Rows are cut into tiles, which begin at multiples of their size, so that those of all matrices line up.
constexpr u32 kTileWords = 32;
constexpr u32 kTileShift = 11;
constexpr u32 kTileBits = 1U << kTileShift;

WARPLOG_SHARED constexpr Value tile_of(Value value) { return value >> kTileShift; }

struct BitRows {
  /// Tile after tile, and within each key after key, so that one tile of all rows can stay in a cache.
  u64* words = nullptr;
  u32* stamps = nullptr;  ///< For each tile of each row: 0 if it is empty, or else the delta that last changed it.
  Column key;
  Column value;

  [[nodiscard]] WARPLOG_SHARED u64 keys() const { return key.span + 1; }
  [[nodiscard]] WARPLOG_SHARED u64 tiles() const {
    return tile_of(static_cast<Value>(value.base + value.span)) - tile_of(value.base) + 1;
  }

  /// Two deltas may share one, which costs only time.
  WARPLOG_SHARED static u32 stamp(const RelationCursor& cursor) {
    return static_cast<u32>(cursor.delta_begin) | 1U << 31;
  }

  WARPLOG_SHARED void add(const Word* row, u32 stamp) const {
    const Value found = value.read(row);
    const u64 place = (tile_of(found) - tile_of(value.base)) * keys() + key.offset_of(key.read(row));
    const auto bit = static_cast<u32>(found) % kTileBits;
    atomic::set_bit(reinterpret_cast<u32*>(words + place * kTileWords)[bit / 32], 1U << bit % 32);
    if (atomic::glance(stamps[place]) != stamp) atomic::store(stamps[place], stamp);
  }
};

}  // namespace warplog::relational
