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
  u64 dead = 0;
  u64 dead_before_phase = 0;  ///< The others still count as alive.
  alignas(kCacheLine) u64 delta_begin = 0;
  u64 end = 0;
  u64 purged = 0;    ///< Removed rows that have left the log. With these, a position only ever grows.
  u32 epoch = 1;     ///< Names the phase under way, and is never 0.
  u64 answered = 0;  ///< The first requests of a memo have answers, or the host has the first records of a table.

  WARPLOG_SHARED void commit_deletes() {
    epoch = greater(epoch + 1, 1U);
    dead_before_phase = dead;
  }
};

/// What a request came to. The least of no values, for one, does not exist.
struct Answer {
  Value value;
  u64 exists;
};

/// How the requests in a memo get their answers.
enum class Responder : u8 {
  None,     ///< It is no memo.
  Fold,     ///< By a rule of the same launch.
  Mailbox,  ///< From the host, while the loop waits, if they are few.
  Receipt,  ///< From the host, between launches.
};

struct RelationView {
  RowsView log;  ///< As many rows as there is room for.
  Table set;
  u64 high_water = 0;  ///< Past this many rows the launch pauses, while there is still room for those on their way.
  Range* wanted = nullptr;
  u64 size_limit = ~u64{0};
  /// Records and requests are named by their row numbers, and a new one is no change to the fixpoint.
  bool interns = false;
  bool is_watched = false;
  Responder responder = Responder::None;
  Answer* answers = nullptr;  ///< One for each row that the log has room for. Those not yet given are zeros.
  u32* tombstones = nullptr;  ///< If rows can die: for each, 0 or the epoch in which it did.
  RelationCursor cursor;

  /// A row that dies is still seen until the phase ends, so the outcome does not depend on who comes first.
  [[nodiscard]] WARPLOG_SHARED bool is_alive(u64 row) const {
    const u32 death = atomic::load(tombstones[row]);
    return death == 0 || death == cursor.epoch;
  }

  WARPLOG_SHARED void kill(u64 row) {
    if (atomic::load(tombstones[row]) == 0 && atomic::swap_if(tombstones[row], 0U, cursor.epoch) == 0)
      atomic::add(cursor.dead, u64{1});
  }
};

}  // namespace warplog::relational
