// The commonest shape of rule follows one or two binary relations from a pair of values:
//
//   scan (k, c); expand by k to v; [distinct;] [expand by one of the two to w;] emit
//
// Where the values fit 31 bits and the directories are bitmaps, all that interpreting such a rule would look up comes
// down to a few constants for each launch. A value is then its offset in the column that it was read from.
#pragma once

#include "relational/code.hpp"
#include "relational/index.hpp"

namespace warplog::relational {

/// How a value enters a key, and a row.
struct Placing {
  u32 rebase = 0;  ///< Added to an offset, it gives that in the field.
  u32 span = 0;
  u32 stride = 0;
  u32 shift = 0;
};

enum class Sink : u8 { None, Bitmap, Hashed };

/// An expand that pairs a carried value with each entry's, and the distinct or emit that takes the pairs.
struct alignas(16) Hop {
  Placing key;
  Placing carried;
  Placing found;
  const Run* runs = nullptr;
  const Bucket* buckets = nullptr;
  const Word* entries = nullptr;
  u32* bits = nullptr;
  Value carried_base = 0;
  u32 step = 0;
  u32 old_rows_of = kNoRelation;  ///< Unless it reads all.
  Slot ends = 0;
  Slot carried_slot = kNoSlot;  ///< In the level above.
  u32 target = 0;               ///< The filter or the relation.
  u32 row_words = 0;
  Sink sink = Sink::None;
};

struct Extraction {
  u32 shift = 0;
  u32 mask = 0;
};

struct Chain {
  Extraction key;  ///< From a scanned row.
  Extraction carried;
  const Word* rows = nullptr;
  u32 row_words = 0;
  bool has_two_hops = false;
  bool turns = false;  ///< Whether the second hop's key is the value that the first carried.
  Hop first;           ///< If there are two.
  Hop last;
};

/// With shorter runs, a batch's matches can be counted in 32 bits.
constexpr u64 kLongRun = u64{1} << 23;

}  // namespace warplog::relational
