// Brings an index up to date without sorting, in three stages with a barrier after each: count the new rows of each
// key, move the runs that lack room for theirs, and scatter the rows into the runs.
#pragma once

#include "relational/contest.hpp"
#include "relational/loop.hpp"

namespace warplog::relational {

enum class IndexStage : u8 { Count, Place, Scatter };

/// Part of the stage that scatters, for each of `teams`.
template <class Team>
WARPLOG_SHARED void copy_long_runs(const Loop& loop, u32 number, u32 teams) {
  constexpr u32 kWordsPerLane = 8;
  constexpr u32 kChunk = kWordsPerLane * Team::kLanes;
  Team team;
  team.begin(Team::kLanes);
  for (u32 at = 0; at < lesser(loop.control->long_moves, kMostLongMoves); ++at) {
    const LongMove move = loop.long_moves[at];
    // Each move starts at another team, as most are shorter than all teams' chunks together.
    for (u64 first = u64{(number + at * 97) % teams} * kChunk; first < move.words; first += u64{teams} * kChunk)
      team.each([&](u32 lane) {
        Word words[kWordsPerLane];
        const auto place = [&](u32 part) { return lesser(first + part * Team::kLanes + lane, move.words - 1); };
        WARPLOG_UNROLL
        for (u32 part = 0; part < kWordsPerLane; ++part) words[part] = move.from[place(part)];
        WARPLOG_UNROLL
        for (u32 part = 0; part < kWordsPerLane; ++part) move.to[place(part)] = words[part];
      });
  }
}

/// One team's part in one stage.
template <class Team>
class IndexExtender {
 public:
  /// `frame` is private memory for `kFrameSize` values.
  static constexpr u32 kFrameSize = 3 * Team::kLanes;

  WARPLOG_SHARED IndexExtender(const Loop& loop, u64 ticket, u64* frame)
      : IndexExtender(loop, loop.control->indexes.owner(loop.index_agenda, ticket), ticket, frame) {}

  template <IndexStage Stage>
  WARPLOG_SHARED void run() {
    const IndexCursor& cursor = index_.cursor;
    if constexpr (Stage == IndexStage::Count) {
      if (part_ == 0) team_.alone([&] { index_.cursor.last_batch = cursor.rows; });
      if (cursor.counted < relation_.end) in_batches(team_, rows_.begin, rows_.end, [&](u64 first) { count(first); });
    } else if ((index_.buckets == nullptr && index_.runs == nullptr) || cursor.keys_full != 0) {
      if (Stage == IndexStage::Scatter && index_.champions != nullptr && cursor.keys_full == 0)
        in_batches(team_, rows_.begin, rows_.end, [&](u64 first) { contend(team_, loop_, index_, first); });
    } else if constexpr (Stage == IndexStage::Place) {
      const u64 tickets = divide_up(relation_.end - cursor.rows, index_grain(loop_));
      if (index_.runs != nullptr) return place_runs(divide_up(index_.slot_count, tickets));
      // Every ticket takes every n-th bucket, as there may be far fewer buckets than rows.
      const u64 mine = part_ < cursor.touched ? divide_up(cursor.touched - part_, tickets) : 0;
      in_batches(team_, 0, mine, [&](u64 first) { place(index_.touched + part_ + first * tickets, tickets); });
    } else if (cursor.entries_full == 0) {
      in_batches(team_, rows_.begin, rows_.end, [&](u64 first) { scatter(first); });
    }
  }

 private:
  WARPLOG_SHARED IndexExtender(const Loop& loop, Assignment assignment, u64 ticket, u64* frame)
      : loop_(loop),
        number_(static_cast<u32>(assignment.subject)),
        index_(loop.indexes[number_]),
        relation_(loop.relations[index_.relation].cursor),
        part_(ticket - assignment.first_ticket),
        frame_(frame) {
    rows_.begin = index_.cursor.rows + part_ * index_grain(loop);
    rows_.end = lesser(rows_.begin + index_grain(loop), relation_.end);
  }

  WARPLOG_SHARED void stall(u32& reason) const {
    atomic::store(reason, 1U);
    atomic::store(loop_.control->stalled, 1U);
    loop_.control->convergence.stop(Status::IndexFull, number_);
  }

  /// Runs that are made late would start with all the rows that have died before.
  WARPLOG_SHARED void pass_over_dead_rows(u64 first) {
    const RelationView& relation = loop_.relations[index_.relation];
    if (relation.tombstones != nullptr && index_.buckets != nullptr)
      team_.keep([&](u32 lane) { return relation.is_alive(first + lane); });
  }

  WARPLOG_SHARED void count(u64 first) {
    if (index_.bits.words != nullptr) {
      const TensorView<Word> log = loop_.relations[index_.relation].log.words;
      team_.each([&](u32 lane) { index_.bits.add(log.row(first + lane), BitRows::stamp(relation_)); });
      return;
    }
    pass_over_dead_rows(first);
    const Table keys = index_.keys;
    const auto key = key_of_rows(keys, first);
    Local<Team, u64> slots;
    encode(team_, keys, key, slots);
    if (keys.kind != TableKind::Bitmap) {
      if (!add_hashed_keys(keys, first, slots)) return;
    } else if (keys.slots != nullptr) {
      team_.each([&](u32 lane) { set_bit(keys, slots[lane]); });
    }
    Local<Team, u32> before;
    if (index_.counts != nullptr) team_.each([&](u32 lane) { atomic::add(index_.counts[slots[lane]], 1U); });
    if (index_.runs != nullptr) {
      team_.each([&](u32 lane) { index_.prefetch_run(slots[lane]); });
      team_.step_cells(1, [&](u32 lane) -> u32& { return index_.runs[slots[lane]].count; }, before);
    }
    if (index_.buckets == nullptr) return;
    team_.step_cells(1, [&](u32 lane) -> u32& { return index_.buckets[slots[lane]].incoming; }, before);
    team_.keep([&](u32 lane) {
      if (before[lane] >= kMaxRun) stall(index_.cursor.run_too_long);
      return before[lane] == 0;
    });
    take_numbers(team_, index_.cursor.touched, [&](u32 lane, u64 place) { index_.touched[place] = slots[lane]; });
  }

  /// Replaces codes by slots. Returns false if the table is full.
  WARPLOG_SHARED bool add_hashed_keys(const Table& keys, u64 first, Local<Team, u64>& slots) {
    if (team_.once([&] { return atomic::load(index_.cursor.keys_full); }) != 0) return false;
    Team fresh = team_;
    fresh.keep([&](u32 lane) {
      const Claim claim = claim_slot(keys, slots[lane], key_of_rows(keys, first), lane, first + lane);
      slots[lane] = claim.slot;
      if (claim.slot == kAbsent) stall(index_.cursor.keys_full);
      return claim.fresh;
    });
    take_numbers(fresh, index_.cursor.keys, [&](u32, u64 number) {
      if (number == index_.key_capacity) stall(index_.cursor.keys_full);
    });
    team_.keep([&](u32 lane) { return slots[lane] != kAbsent; });
    return true;
  }

  /// Gives the runs of the ticket's share of the slots their room. Each starts at its end, which scattering counts
  /// down.
  WARPLOG_SHARED void place_runs(u64 share) {
    in_batches(team_, part_ * share, lesser((part_ + 1) * share, index_.slot_count), [&](u64 first) {
      Run* const runs = index_.runs + first;
      Local<Team, u32> ends;
      const u32 total = team_.accumulate(ends, [&](u32 lane) { return runs[lane].count; });
      if (total == 0) return;
      const auto base = static_cast<u32>(team_.once([&] { return atomic::add(index_.cursor.entries, u64{total}); }));
      team_.each([&](u32 lane) {
        runs[lane].start = base + ends[lane];
        if (runs[lane].count >= kLongRun) stall(index_.cursor.has_long_run);
      });
    });
  }

  /// A bucket that has been placed has no incoming rows, so the stage can be run again after it ran out of entries.
  WARPLOG_SHARED void place(const u64* touched, u64 stride) {
    Local<Team, Bucket*> buckets;
    Local<Team, u32> capacities;
    // An index that is behind takes old rows and delta together, and then has to call them all old.
    const u64 stamp = index_.cursor.rows == relation_.delta_begin ? stamp_of(relation_) : 0;
    team_.keep([&](u32 lane) {
      Bucket& bucket = *(buckets[lane] = index_.buckets + touched[lane * stride]);
      drop_dead_entries(bucket);
      const u64 needed = u64{bucket.count} + bucket.incoming;
      bucket.old_count = bucket.count;
      bucket.stamp = stamp;
      if (needed >= kLongRun && atomic::load(index_.cursor.has_long_run) == 0) stall(index_.cursor.has_long_run);
      if (needed > kMaxRun) stall(index_.cursor.run_too_long);
      capacities[lane] = static_cast<u32>(lesser(index_.growing ? 2 * needed : needed, kMaxRun));
      if (needed > bucket.capacity) return true;
      bucket.incoming = 0;
      return false;
    });
    if (!team_.any()) return;

    u64* const ends = frame_;
    team_.sync();
    const u64 total = team_.accumulate(ends, [&](u32 lane) { return u64{capacities[lane]}; });
    const u64 base = team_.once([&] { return atomic::add(index_.cursor.entries, total); });
    if (base + total > index_.entries.rows()) {
      team_.alone([&] { stall(index_.cursor.entries_full); });
      return;
    }
    Local<Team, u64> starts;
    team_.each([&](u32 lane) { starts[lane] = base + ends[lane] - capacities[lane]; });
    move_runs(buckets, starts);
    team_.each([&](u32 lane) {
      buckets[lane]->start = starts[lane];
      buckets[lane]->capacity = capacities[lane];
      buckets[lane]->incoming = 0;
    });
  }

  /// A key whose rows keep replacing each other would otherwise have a run of nearly all dead ones. One lane sweeps a
  /// run, so a long one is swept only as its length doubles, and only if most of the relation is dead.
  WARPLOG_SHARED void drop_dead_entries(Bucket& bucket) const {
    constexpr u32 kShortRun = 64;
    const RelationView& relation = loop_.relations[index_.relation];
    const bool doubles = ((bucket.count + bucket.incoming) ^ bucket.count) > bucket.count;
    if (relation.tombstones == nullptr ||
        (bucket.count > kShortRun && !(doubles && 2 * relation_.dead > relation_.end)))
      return;
    const TensorView<Word> run = index_.entries.slice(bucket.start, bucket.count);
    bucket.count = 0;
    for (u32 entry = 0; entry < run.rows(); ++entry) {
      if (!relation.is_alive(index_.payload[0].in_entry.read(run.row(entry)))) continue;
      for (u32 word = 0; word < run.columns(); ++word) run.row(bucket.count)[word] = run.row(entry)[word];
      ++bucket.count;
    }
  }

  WARPLOG_SHARED void move_runs(Local<Team, Bucket*>& buckets, Local<Team, u64>& starts) {
    u64* const ends = frame_;
    u64* const sources = frame_ + Team::kLanes;
    u64* const targets = sources + Team::kLanes;
    const u64 width = index_.entries.columns();
    Word* const words = index_.entries.data();
    Team team = team_;
    team.keep([&](u32 lane) {
      const LongMove move{words + buckets[lane]->start * width, words + starts[lane] * width,
                          buckets[lane]->count * width};
      const u32 place =
          move.words < loop_.long_move_words ? kMostLongMoves : atomic::add(loop_.control->long_moves, 1U);
      if (place < kMostLongMoves) loop_.long_moves[place] = move;
      return place >= kMostLongMoves;
    });
    const u64 total = team.accumulate(ends, [&](u32 lane) { return buckets[lane]->count * width; });
    team.each([&](u32 lane) {
      const u64 before = ends[lane] - buckets[lane]->count * width;
      sources[lane] = buckets[lane]->start * width - before;
      targets[lane] = starts[lane] * width - before;
    });
    team_.sync();
    Team movers;
    Local<Team, u32> runs;
    for (u64 at = 0; at < total; at += Team::kLanes) {
      movers.spread(ends, at, static_cast<u32>(lesser<u64>(Team::kLanes, total - at)), runs);
      movers.each([&](u32 lane) { words[targets[runs[lane]] + at + lane] = words[sources[runs[lane]] + at + lane]; });
    }
  }

  WARPLOG_SHARED void scatter(u64 first) {
    if (index_.cursor.run_too_long != 0) return;
    pass_over_dead_rows(first);
    const Table keys = index_.keys;
    const TensorView<Word> entries = index_.entries;
    const auto key = key_of_rows(keys, first);
    Local<Team, u64> places;
    encode(team_, keys, key, places);
    team_.each([&](u32 lane) {
      places[lane] = find_slot(keys, places[lane], key, lane);
      index_.prefetch_run(places[lane]);
    });
    Local<Team, u32> before;
    const bool is_fixed = index_.runs != nullptr;
    team_.step_cells(
        is_fixed ? ~0U : 1U,
        [&](u32 lane) -> u32& {
          return is_fixed ? index_.runs[places[lane]].start : index_.buckets[places[lane]].count;
        },
        before);
    team_.each([&](u32 lane) {
      places[lane] = is_fixed ? before[lane] - 1 : index_.buckets[places[lane]].start + before[lane];
      prefetch(entries.row(places[lane]));
    });
    for (u32 part = 0; part < index_.payload.rows(); ++part) {
      const Payload payload = index_.payload[part];
      team_.each([&](u32 lane) {
        const u64 row = first + lane;
        const Value value = payload.is_row_number ? static_cast<Value>(row) : payload.in_row.read(keys.rows.row(row));
        payload.in_entry.write(entries.row(places[lane]), value);
      });
    }
  }

  const Loop& loop_;
  u32 number_;
  IndexView& index_;
  const RelationCursor& relation_;
  u64 part_;  ///< The ticket's number among those of its index.
  u64* frame_;
  RowSpan rows_{};
  Team team_;
};

}  // namespace warplog::relational
