// The densest part of a product, for a back end that multiplies bit matrices whole: the keys of a with long runs, and
// the rows of b that those runs name. See product.hpp.
#pragma once

#include "relational/index.hpp"

namespace warplog::relational {

/// It only saves work: a key that has no sums here merges its tiles.
struct DenseBlock {
  /// Rows, columns and the bits of b's rows are padded to multiples of this.
  static constexpr u32 kPadding = 256;

  struct State {
    u64 a_rows;  ///< The sizes of the two relations that it was last worked out for.
    u64 b_rows;
    u64 entries;  ///< Of its keys' runs, that would be merged otherwise.
    u32 rows;     ///< These two may exceed their room.
    u32 columns;
    u32 least_run;
    bool is_due;
    bool has_sums;
  };

  u32 step = 0;  ///< The multiply.
  u32 most_rows = 0;
  u32 most_columns = 0;
  bool is_forced = false;
  State* state = nullptr;
  u32* row_of_key = nullptr;     ///< For each key of c: its row plus one, or 0.
  EntrySpan* runs = nullptr;     ///< For each row.
  u32* is_named = nullptr;       ///< For each key of b. All 0 between uses.
  u32* column_of_key = nullptr;  ///< For each key of b that is named.
  u32* key_of_column = nullptr;
  u32* a_bits = nullptr;  ///< These two are laid out as the back end likes.
  u32* b_bits = nullptr;
  u64* sums = nullptr;  ///< Tile after tile, and within each row after row.

  [[nodiscard]] WARPLOG_SHARED u64* sum(u64 tile, u32 row) const {
    return sums + (tile * most_rows + row) * kTileWords;
  }
};

}  // namespace warplog::relational
