// Shared code is written for a team: a batch of lanes that take each step together. On a GPU a team is a warp, with a
// lane in each thread. On a CPU it is one thread that loops over the lanes, which makes a vectorised interpreter.
//
// A team value is the set of its live lanes, and copying it saves that set. Every member must reach every call.
//
//   kLanes                     the size of a batch
//   kDepth                     how many batches it pays to have in flight
//   kPrefetches                whether it pays to ask for memory a step before using it
//   Local<T>                   one T for each lane, indexed by lane; a lane sees only its own
//   begin(count)               makes lanes [0, count) live
//   each(f), keep(f)           f(lane) for each live lane; keep leaves live those for which it is true
//   each_ranked(f)             f(lane, rank), where rank counts the live lanes before it
//   count(), any()             of the live lanes
//   accumulate(ends, length)   ends[lane] = the sum of length(l) over live l <= lane, for all lanes; returns the total
//                              `ends` is private memory for 64-bit sums, or a Local for 32-bit ones
//   spread(ends, at, n, from)  makes n lanes live, and from[lane] the first l with ends[l] > at + lane
//   spread_bits(words, ends, at, n, places)
//                              makes n lanes live, with the places of the set bits from number `at` on in a tile
//   fetch(local, from, f)      f(lane, local[from[lane]]) for each live lane
//   step_cells(by, cell, old)  adds `by` to cell(lane) atomically for each live lane, and old[lane] is what it held
//   take_places(ends, n, list, places)
//                              places[lane] is the next number of ends[list[lane]], which is one of n shared counters
//   merge_tiles(sum, at, rows) sum[word] |= at[rows[lane] * kTileWords + word], for each live lane and each word
//   lane_of_rank(n)            the live lane that has n before it
//   stride(n, f)               f(i) for each i < n, whichever lanes are live
//   alone(f), once(f)          one member runs f; once gives everyone its u64 result
//   sync()                     orders the members' earlier accesses to memory before their later ones
#pragma once

#include "relational/portable.hpp"

namespace warplog::relational {

template <class Team, class T>
using Local = typename Team::template Local<T>;

/// Calls `batch(first)` with the team's lanes standing for the items from `first` on.
template <class Team, class Batch>
WARPLOG_SHARED void in_batches(Team& team, u64 begin, u64 end, Batch batch) {
  for (u64 first = begin; first < end; first += Team::kLanes) {
    team.begin(static_cast<u32>(lesser<u64>(Team::kLanes, end - first)));
    batch(first);
  }
}

template <class Team, class F>
WARPLOG_SHARED void each_item(Team& team, u64 begin, u64 end, F f) {
  in_batches(team, begin, end, [&](u64 first) { team.each([&](u32 lane) { f(first + lane); }); });
}

/// As much of a team as one lane needs to work by itself.
struct OneLane {
  static constexpr bool kPrefetches = false;

  template <class T>
  struct Local {
    T value{};
    WARPLOG_SHARED T& operator[](u32 /*lane*/) { return value; }
  };

  template <class F>
  WARPLOG_SHARED void each(F f) const {
    f(0U);
  }
};

/// Gives each live lane one of a run of consecutive numbers from `counter`, at the cost of one atomic operation.
template <class Team, class Use>
WARPLOG_SHARED void take_numbers(const Team& team, u64& counter, Use use) {
  const u64 count = team.count();
  if (count == 0) return;
  const u64 first = team.once([&] { return atomic::add(counter, count); });
  team.each_ranked([&](u32 lane, u32 rank) { use(lane, first + rank); });
}

}  // namespace warplog::relational
