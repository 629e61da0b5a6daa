#pragma once

#include "relational/rows.hpp"
#include "relational/table.hpp"

namespace warplog::relational {

/// Keeps what workers write away from what they only read.
constexpr u32 kCacheLine = 128;

/// Cuts a relation's log into old rows, the delta, and the rows that this round has added, which no rule sees yet.
struct alignas(kCacheLine) RelationCursor {
  u64 tail = 0;          ///< Beyond the log's capacity if rows were lost.
  u32 overflowed = 0;    ///< The set may hold rows that the log lacks.
  u32 out_of_range = 0;  ///< A row did not fit the columns; `wanted` has its values.
  alignas(kCacheLine) u64 delta_begin = 0;
  u64 end = 0;
};

struct RelationView {
  RowsView log;  ///< As many rows as there is room for.
  Table set;
  u64 high_water = 0;  ///< Past this many rows the launch pauses, while there is still room for those on their way.
  Range* wanted = nullptr;
  RelationCursor cursor;
};

}  // namespace warplog::relational
