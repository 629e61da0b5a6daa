// A table finds keys. It serves as a relation's set, as the key directory of an index, and as a duplicate filter.
//
// Any number of teams may add keys at once, or look keys up at once. Nobody looks up while others add.
#pragma once

#include "relational/rows.hpp"
#include "relational/team.hpp"

namespace warplog::relational {

enum class TableKind : u8 {
  Bitmap,      ///< A key's code is its place. As a directory it needs no bits, as an empty run says the same.
  PackedHash,  ///< A hash table of codes, for keys that fit 63 bits.
  RowHash,     ///< A hash table of the numbers of rows that hold the keys.
  Cache,       ///< A code for each slot, which evicts the one before. It may forget, so it never fills up.
  None,        ///< Only the fields' ranges, for keys that are known to be new.
};

/// A key's code is the sum of its fields' offsets times their strides.
struct Field {
  Column column;
  u64 stride = 0;
  bool operator==(const Field&) const = default;
};

struct Table {
  const Field* fields = nullptr;
  u32 field_count = 0;
  TableKind kind = TableKind::Bitmap;
  u64* slots = nullptr;
  u64 slot_count = 0;
  TensorView<Word> rows;  ///< What the fields' columns and a row hash's slots refer to.
};

/// The code of a key outside the table's ranges, and the slot of a key that is not there.
constexpr u64 kAbsent = ~u64{0};

/// In a hash table's slot whose key has been erased. It matches no key, and is not used again.
constexpr u64 kErased = u64{1} << 63;

/// A longer search counts as a full table. At the greatest load, one in 10^12 keys needs more.
constexpr u32 kMaxProbes = 256;
constexpr double kMaxLoad = 0.6;

/// A row hash's slot: some bits of the hash, then a row number plus one, or all ones while that row is being written.
namespace row_slot {
constexpr u32 kRowBits = 40;
constexpr u64 kRowMask = (u64{1} << kRowBits) - 1;

WARPLOG_SHARED u64 holding(u64 hash, u64 row) { return hash << kRowBits | (row + 1); }
WARPLOG_SHARED u64 busy(u64 hash) { return hash << kRowBits | kRowMask; }
WARPLOG_SHARED u64 row_of(u64 slot) { return (slot & kRowMask) - 1; }
WARPLOG_SHARED bool may_hold(u64 slot, u64 hash) { return (slot ^ hash << kRowBits) - 1 < kRowMask; }
}  // namespace row_slot

// A key is a function from a field's number to a function from a lane to that field's value.

/// The keys of the table's own rows, from `first` on.
WARPLOG_SHARED auto key_of_rows(const Table& table, u64 first) {
  return [fields = table.fields, rows = table.rows, first](u32 field) {
    return [column = fields[field].column, rows, first](u32 lane) { return column.read(rows.row(first + lane)); };
  };
}

WARPLOG_SHARED u64 home_slot(const Table& table, u64 code) { return scale(mix(code), table.slot_count); }
WARPLOG_SHARED u64 next_slot(const Table& table, u64 slot) { return slot + 1 == table.slot_count ? 0 : slot + 1; }
WARPLOG_SHARED u32& bit_word(const Table& table, u64 code) { return reinterpret_cast<u32*>(table.slots)[code / 32]; }
WARPLOG_SHARED u32 bit_mask(u64 code) { return 1U << code % 32; }

/// Computes each lane's code, which for a row hash is only a hash.
template <class Team, class Key>
WARPLOG_SHARED void encode(const Team& team, const Table& table, Key key, Local<Team, u64>& codes) {
  team.each([&](u32 lane) { codes[lane] = 0; });
  const bool hashed = table.kind == TableKind::RowHash;
  for (u32 number = 0; number < table.field_count; ++number) {
    const Column column = table.fields[number].column;
    const u64 stride = table.fields[number].stride;
    const auto value = key(number);
    team.each([&](u32 lane) {
      const u64 offset = column.offset_of(value(lane));
      const u64 code = hashed ? mix(mix(codes[lane]) + offset) >> 1 : codes[lane] + offset * stride;
      codes[lane] = offset > column.span || codes[lane] == kAbsent ? kAbsent : code;
    });
  }
  if constexpr (Team::kPrefetches) {
    if (table.slots == nullptr) return;
    team.each([&](u32 lane) {
      if (codes[lane] == kAbsent) return;
      prefetch(table.slots + (table.kind == TableKind::Bitmap ? codes[lane] / 64 : home_slot(table, codes[lane])));
    });
  }
}

template <class Key>
WARPLOG_SHARED bool row_has_key(const Table& table, u64 row, Key key, u32 lane) {
  const Word* words = table.rows.row(row);
  for (u32 field = 0; field < table.field_count; ++field)
    if (table.fields[field].column.read(words) != key(field)(lane)) return false;
  return true;
}

template <class Key>
WARPLOG_SHARED bool slot_has_key(const Table& table, u64 held, u64 code, Key key, u32 lane) {
  if (table.kind == TableKind::PackedHash) return held == code + 1;
  return row_slot::may_hold(held, code) && row_has_key(table, row_slot::row_of(held), key, lane);
}

/// The key's slot, or kAbsent. In a bitmap every key within the ranges has one.
template <class Key>
WARPLOG_SHARED u64 find_slot(const Table& table, u64 code, Key key, u32 lane) {
  if (code == kAbsent || table.kind == TableKind::Bitmap) return code;
  u64 slot = home_slot(table, code);
  for (u32 probes = 0; probes < kMaxProbes; ++probes, slot = next_slot(table, slot)) {
    const u64 held = table.slots[slot];
    if (held == 0) break;
    if (slot_has_key(table, held, code, key, lane)) return slot;
  }
  return kAbsent;
}

template <class Key>
WARPLOG_SHARED bool contains(const Table& table, u64 code, Key key, u32 lane) {
  if (table.kind != TableKind::Bitmap) return find_slot(table, code, key, lane) != kAbsent;
  return code != kAbsent && (bit_word(table, code) & bit_mask(code)) != 0;
}

/// Whether this call set the bit. Most keys are duplicates, and a load is far cheaper than an atomic operation.
WARPLOG_SHARED bool set_bit(const Table& table, u64 code) {
  u32& word = bit_word(table, code);
  const u32 mask = bit_mask(code);
  return (atomic::load(word) & mask) == 0 && atomic::set_bit(word, mask) == 0;
}

struct Claim {
  u64 slot;    ///< kAbsent if the table is full.
  bool fresh;  ///< Whether this call added the key.
};

/// Puts `mine` in the first empty slot, unless it comes to one that `has_key`.
template <class HasKey>
WARPLOG_SHARED Claim claim_first_empty(const Table& table, u64 code, u64 mine, HasKey has_key) {
  u64* const slots = table.slots;
  u64 slot = home_slot(table, code);
  for (u32 probes = 0; probes < kMaxProbes; ++probes, slot = next_slot(table, slot)) {
    u64 held = atomic::load(slots[slot]);
    if (held == 0) held = atomic::swap_if(slots[slot], u64{0}, mine);
    if (held == 0) return {slot, true};
    if (has_key(held)) return {slot, false};
  }
  return {kAbsent, false};
}

/// Adds a key to a packed hash.
WARPLOG_SHARED Claim claim_code(const Table& table, u64 code) {
  return claim_first_empty(table, code, code + 1, [&](u64 held) { return held == code + 1; });
}

/// Adds a key to a packed or row hash. For a row hash, `row` holds the key and was written by an earlier kernel.
template <class Key>
WARPLOG_SHARED Claim claim_slot(const Table& table, u64 code, Key key, u32 lane, u64 row) {
  const u64 mine = table.kind == TableKind::PackedHash ? code + 1 : row_slot::holding(code, row);
  return claim_first_empty(table, code, mine, [&](u64 held) { return slot_has_key(table, held, code, key, lane); });
}

/// Adds a key to a table that serves as a set.
template <class Key>
WARPLOG_SHARED Claim insert(const Table& table, u64 code, Key key, u32 lane, u64 row) {
  if (table.kind == TableKind::Bitmap) return {code, set_bit(table, code)};
  if (table.kind == TableKind::None) return {code, true};
  return claim_slot(table, code, key, lane, row);
}

/// For a bitmap or a cache: false only if an earlier call with this code was true.
WARPLOG_SHARED bool first_sighting(const Table& table, u64 code) {
  if (code == kAbsent) return true;
  if (table.kind == TableKind::Bitmap) return set_bit(table, code);
  u64& slot = table.slots[home_slot(table, code)];
  const u64 held = atomic::load(slot);
  return held != code + 1 && atomic::swap_if(slot, held, code + 1) != code + 1;
}

}  // namespace warplog::relational
