#pragma once

#include "relational/portable.hpp"

namespace warplog::relational {

/// Gives each value an owner among some ranks. Values form blocks, and each group of as many blocks as there are ranks
/// is dealt out in turn, from a rank that a hash of the group chooses. So a rank's own values have dense **local
/// numbers**, which keep its columns narrow and its bitmaps small.
struct HashPartitioning {
  u32 ranks = 1;
  u32 block_bits = 0;

  struct Place {
    u32 owner;
    Value local;
  };

  [[nodiscard]] WARPLOG_SHARED Place place(Value value) const {
    const u64 block = static_cast<u64>(value) >> block_bits;
    // A narrow division is several times as fast.
    const u64 group = block >> 32 == 0 ? static_cast<u32>(block) / ranks : block / ranks;
    const u32 turn = static_cast<u32>(block - group * ranks) + first_owner(group);
    return {turn < ranks ? turn : turn - ranks, in_block(group, value)};
  }

  /// Undoes `place`.
  [[nodiscard]] WARPLOG_SHARED Value value_of(Value local, u32 owner) const {
    const u64 group = static_cast<u64>(local) >> block_bits;
    const u32 first = first_owner(group);
    return in_block(group * ranks + (owner >= first ? owner - first : owner + ranks - first), local);
  }

 private:
  [[nodiscard]] WARPLOG_SHARED u32 first_owner(u64 group) const { return static_cast<u32>(scale(mix(group), ranks)); }

  [[nodiscard]] WARPLOG_SHARED Value in_block(u64 block, Value offset) const {
    return static_cast<Value>(block << block_bits | (static_cast<u64>(offset) & ((u64{1} << block_bits) - 1)));
  }
};

}  // namespace warplog::relational
