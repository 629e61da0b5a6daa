#include "planner/stratum/layout.hpp"

#include <algorithm>
#include <bit>

#include "relational/index.hpp"
#include "relational/loop.hpp"

namespace warplog::planner {
namespace {

using relational::Column;
using relational::TableKind;

constexpr u32 kWordBits = 32;
constexpr u64 kUnbounded = ~u64{0};

/// A bitmap needs no probing and no rehashing, and neighbouring keys share cache lines. That is worth this many
/// times a hash table's memory: more for bits, which are dense enough to stay in a cache.
constexpr double kWorthOfBitmap = 16;
constexpr double kWorthOfBitmapDirectory = 4;
constexpr double kNegligibleBytes = 16 << 10;

constexpr u64 kMostCacheSlots = u64{1} << 24;

bool bitmap_pays(u64 space, TableUse use, u64 slots, u64 room) {
  const double bucket_bytes =
      use == TableUse::Directory ? sizeof(relational::Bucket) + sizeof(u64) : sizeof(relational::Run);
  const bool directory = use == TableUse::Directory || use == TableUse::FixedDirectory;
  const double bitmap_bytes = static_cast<double>(space) * (directory ? bucket_bytes : 1.0 / 8);
  const double hashed_bytes = static_cast<double>(slots) * (sizeof(u64) + (directory ? bucket_bytes : 0));
  const double worth = hashed_bytes * (directory ? kWorthOfBitmapDirectory : kWorthOfBitmap);
  const double needed = use == TableUse::Filter ? 0 : hashed_bytes;
  return bitmap_bytes <= std::max({needed, kNegligibleBytes, std::min(worth, static_cast<double>(room))});
}

bool can_be_staged(std::span<const Column> key) {
  return key.empty() || key.back().word + (key.back().wide ? 2U : 1U) - key.front().word <= relational::kMaxStagedWords;
}

}  // namespace

RowLayout lay_out_rows(std::span<const Range> ranges) {
  RowLayout layout;
  u32 used_bits = kWordBits;
  for (const Range& range : ranges) {
    Column& column = layout.columns.emplace_back();
    column.base = range.empty() ? 0 : range.low;
    column.span = range.span();
    const u32 bits = std::max<u32>(std::bit_width(column.span), 1);
    column.wide = bits > kWordBits;
    column.mask = ~relational::Word{0} >> (kWordBits - std::min(bits, kWordBits));
    if (used_bits + bits > kWordBits) {
      ++layout.words;
      used_bits = 0;
    }
    column.word = static_cast<relational::u16>(layout.words - 1);
    column.shift = static_cast<relational::u8>(used_bits);
    used_bits += bits;
    if (column.wide) ++layout.words;
  }
  return layout;
}

u64 key_space(std::span<const Column> columns) {
  constexpr u64 kMostCodes = u64{1} << 63;
  u64 space = 1;
  for (const Column& column : columns) {
    if (column.span >= kMostCodes / space) return kUnbounded;
    space *= column.span + 1;
  }
  return space;
}

TableLayout lay_out_table(std::span<const Column> key, TableUse use, u64 keys, u64 room, const Tuning& tuning) {
  if (use == TableUse::RangeCheck) {
    if (!can_be_staged(key)) return lay_out_table(key, TableUse::Set, keys, room, tuning);
    TableLayout layout{.kind = TableKind::None, .capacity = kUnbounded};
    for (const Column& column : key) layout.fields.push_back({column, 0});
    return layout;
  }
  const u64 space = use == TableUse::Set && !can_be_staged(key) ? kUnbounded : key_space(key);
  TableLayout layout;
  layout.capacity = std::clamp<u64>(keys, 1, space);
  layout.places = static_cast<u64>(static_cast<double>(layout.capacity) / relational::kMaxLoad) + 1;
  if (space != kUnbounded && tuning.bitmaps && bitmap_pays(space, use, layout.places, room)) {
    layout.places = layout.capacity = space;
  } else if (use == TableUse::Filter) {
    layout.kind = TableKind::Cache;
    layout.places = std::clamp<u64>(room / sizeof(u64), 1, std::min(layout.places, kMostCacheSlots));
    layout.capacity = layout.places;
  } else {
    layout.kind = space != kUnbounded && tuning.packed_hashes ? TableKind::PackedHash : TableKind::RowHash;
  }

  u64 stride = space;
  for (const Column& column : key)
    layout.fields.push_back({column, layout.kind == TableKind::RowHash ? 0 : stride /= column.span + 1});
  return layout;
}

}  // namespace warplog::planner
