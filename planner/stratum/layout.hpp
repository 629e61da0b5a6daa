// Chooses how rows and tables are stored.
#pragma once

#include <span>
#include <vector>

#include "planner/rule.hpp"
#include "planner/tuning.hpp"
#include "relational/table.hpp"

namespace warplog::planner {

struct RowLayout {
  std::vector<relational::Column> columns;
  u32 words = 0;
};

RowLayout lay_out_rows(std::span<const Range> ranges);

/// How many different keys the columns can hold, or the largest number if that is more than 63 bits' worth.
u64 key_space(std::span<const relational::Column> columns);

enum class TableUse : std::uint8_t {
  Set,             ///< Says whether a key is there.
  Directory,       ///< Leads to a bucket for each key.
  FixedDirectory,  ///< The same, with the smaller runs of an index that is built once.
  Filter,          ///< A set that may forget.
  RangeCheck,      ///< Stands in for the set of rows that never repeat.
};

struct TableLayout {
  relational::TableKind kind = relational::TableKind::Bitmap;
  std::vector<relational::Field> fields;
  u64 places = 0;    ///< Bits or buckets of a bitmap, and slots otherwise.
  u64 capacity = 0;  ///< The keys that it is good for.

  bool operator==(const TableLayout&) const = default;
};

/// `room` is how many bytes may be spent beyond need, for speed. A filter's keys must fit 63 bits.
TableLayout lay_out_table(std::span<const relational::Column> key, TableUse use, u64 keys, u64 room,
                          const Tuning& tuning);

}  // namespace warplog::planner
