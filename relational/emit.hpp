// Adds derived rows to relations. A row goes to the log only if it was new to the set.
#pragma once

#include "relational/loop.hpp"
#include "relational/worker_counters.hpp"

namespace warplog::relational {

/// One worker's way into the relations. Rows wait in a stage, so that many share each atomic step of the log's tail.
template <class Team>
class Emitter {
 public:
  WARPLOG_SHARED Emitter(const Loop& loop, Word* stage, WorkerCounters<Team>* counters)
      : loop_(loop), stage_(stage), counters_(counters) {}

  template <class Key>
  WARPLOG_SHARED void emit(Team& team, u32 number, Key key) {
    const Table& set = loop_.relations[number].set;
    Local<Team, u64> codes;
    encode(team, set, key, codes);
    team.keep([&](u32 lane) {
      if (codes[lane] != kAbsent) return true;
      report_range(number, key, lane);
      return false;
    });
    if (set.kind == TableKind::RowHash) {
      const u32 added = add_to_row_hash(team, number, key, codes);
      if (counters_ != nullptr) counters_->count_new_rows(added);
      return;
    }
    team.keep([&](u32 lane) {
      const Claim claim = insert(set, codes[lane], key, lane, 0);
      if (claim.slot == kAbsent) report_overflow(number, 0);
      return claim.fresh;
    });
    if (team.any()) stage(team, number, key);
  }

  /// Gives each lane the number of its row in a relation that interns, or drops it if there is no room.
  template <class Key>
  WARPLOG_SHARED void intern(Team& team, u32 number, Key key, Local<Team, u64>& rows) {
    encode(team, loop_.relations[number].set, key, rows);
    add_to_row_hash(team, number, key, rows);
    team.keep([&](u32 lane) { return rows[lane] != kAbsent; });
  }

  /// Takes rows of one or two words that the caller has added to the relation's set.
  template <class Row>
  WARPLOG_SHARED void stage_packed(const Team& team, u32 number, u32 width, Row row) {
    Word* const rows = make_room(team, number, width);
    team.each_ranked([&](u32 lane, u32 rank) {
      const u64 packed = row(lane);
      const u32 at = rank * width;
      rows[at] = static_cast<Word>(packed);
      if (width == 2) rows[at + 1] = static_cast<Word>(packed >> 32);
    });
  }

  /// Must be called before the worker ends: every row in a set has to reach its log.
  WARPLOG_SHARED void flush(const Team& team) {
    if (staged_ == 0) return;
    const TensorView<Word> log = loop_.relations[relation_].log.words;
    const u64 first = reserve(team, relation_, staged_);
    const u32 fitting = count_fitting(log, first, staged_);
    team.sync();
    team.stride(fitting * log.columns(), [&](u32 word) { log.row(first)[word] = stage_[word]; });
    team.sync();
    staged_ = 0;
    if (counters_ != nullptr) counters_->count_new_rows(fitting);
  }

  [[nodiscard]] WARPLOG_SHARED Word* stage_memory() const { return stage_; }

  /// Whether a relation has run short of room since the alarm was last taken.
  [[nodiscard]] WARPLOG_SHARED bool is_alarmed() const { return alarmed_; }
  WARPLOG_SHARED void raise_alarm() { alarmed_ = true; }
  WARPLOG_SHARED bool take_alarm() {
    const bool alarmed = alarmed_;
    alarmed_ = false;
    return alarmed;
  }

  WARPLOG_SHARED void report_overflow(u32 number, u64 rows) const {
    atomic::store(loop_.relations[number].cursor.overflowed, 1U);
    loop_.control->convergence.spoil(Status::Full, number, rows);
  }

 private:
  enum class Search : u8 { Done, Claimed, Blocked };

  static constexpr u32 kStageWords = Team::kLanes * FrameShape::kStageWordsPerLane;

  WARPLOG_SHARED static u32 count_fitting(TensorView<Word> log, u64 first, u32 count) {
    return static_cast<u32>(lesser<u64>(count, log.rows() - lesser(first, log.rows())));
  }

  template <class Key>
  WARPLOG_SHARED void report_range(u32 number, Key key, u32 lane) const {
    RelationView& relation = loop_.relations[number];
    for (u32 column = 0; column < relation.log.arity(); ++column) {
      atomic::lower_to(relation.wanted[column].low, key(column)(lane));
      atomic::raise_to(relation.wanted[column].high, key(column)(lane));
    }
    atomic::store(relation.cursor.out_of_range, 1U);
    loop_.control->convergence.spoil(Status::OutOfRange, number);
  }

  /// The number of the first of `count` new rows, some of which may lie beyond the log.
  WARPLOG_SHARED u64 reserve(const Team& team, u32 number, u64 count) {
    RelationView& relation = loop_.relations[number];
    const u64 end = team.once([&] { return atomic::add(relation.cursor.tail, count); }) + count;
    if (end > relation.high_water) {
      alarmed_ = true;
      team.alone([&] {
        if (end > relation.log.words.rows()) report_overflow(number, end);
        loop_.control->convergence.stop(Status::NearlyFull, number, end);
      });
    }
    return end - count;
  }

  /// Where the live lanes' rows go.
  WARPLOG_SHARED Word* make_room(const Team& team, u32 number, u32 width) {
    const u32 count = team.count();
    if (number != relation_ || (staged_ + count) * width > kStageWords) flush(team);
    relation_ = number;
    staged_ += count;
    return stage_ + u64{staged_ - count} * width;
  }

  template <class Key>
  WARPLOG_SHARED void stage(const Team& team, u32 number, Key key) {
    const RowsView& log = loop_.relations[number].log;
    const u32 width = log.words.columns();
    Word* const rows = make_room(team, number, width);
    for (u32 position = 0; position < log.arity(); ++position) {
      const Column column = log.columns[position];
      const auto value = key(position);
      team.each_ranked([&](u32 lane, u32 rank) { column.write(rows + u64{rank} * width, value(lane)); });
    }
  }

  /// Walks on from `slot` until it finds the row, claims an empty slot, or meets one whose row is being written.
  /// When it is done, `code` has turned from the hash into the row's number.
  template <class Key>
  WARPLOG_SHARED Search search(u32 number, u64& code, u64& slot, Key key, u32 lane) const {
    const RelationView& relation = loop_.relations[number];
    const Table& set = relation.set;
    const u64 hash = code;
    for (u32 probes = 0; probes < kMaxProbes; ++probes, slot = next_slot(set, slot)) {
      u64 held = atomic::load(set.slots[slot]);
      if (held == 0) held = atomic::swap_if(set.slots[slot], u64{0}, row_slot::busy(hash));
      if (held == 0) return Search::Claimed;
      if (!row_slot::may_hold(held, hash)) continue;
      if (held == row_slot::busy(hash)) return Search::Blocked;
      // Acquiring empties a GPU's nearest cache, and the rows of earlier rounds do not need it.
      if (row_slot::row_of(held) >= relation.cursor.end) held = atomic::acquire(set.slots[slot]);
      if (!row_has_key(set, row_slot::row_of(held), key, lane)) continue;
      code = row_slot::row_of(held);
      return Search::Done;
    }
    code = kAbsent;
    report_overflow(number, 0);
    return Search::Done;
  }

  /// A team publishes all the rows that it has claimed before it waits for another's, so no two wait for each other.
  /// The codes become row numbers. Returns how many rows were new.
  template <class Key>
  WARPLOG_SHARED u32 add_to_row_hash(Team team, u32 number, Key key, Local<Team, u64>& codes) {
    const RowsView log = loop_.relations[number].log;
    const Table& set = loop_.relations[number].set;
    Local<Team, u64> slots;
    Local<Team, Search> searches;
    team.each([&](u32 lane) { slots[lane] = home_slot(set, codes[lane]); });
    u32 added = 0;
    while (team.any()) {
      Team claimers = team;
      claimers.keep([&](u32 lane) {
        searches[lane] = search(number, codes[lane], slots[lane], key, lane);
        return searches[lane] == Search::Claimed;
      });
      const u32 claimed = claimers.count();
      const u64 first = claimed > 0 ? reserve(team, number, claimed) : 0;
      added += count_fitting(log.words, first, claimed);
      claimers.each_ranked([&](u32 lane, u32 rank) {
        const u64 row = first + rank;
        const bool fits = row < log.words.rows();
        for (u32 column = 0; fits && column < log.arity(); ++column)
          log.columns[column].write(log.words.row(row), key(column)(lane));
        atomic::release(set.slots[slots[lane]], fits ? row_slot::holding(codes[lane], row) : 0);
        codes[lane] = fits ? row : kAbsent;
      });
      team.keep([&](u32 lane) { return searches[lane] == Search::Blocked; });
    }
    return added;
  }

  const Loop& loop_;
  Word* stage_;
  WorkerCounters<Team>* counters_;
  u32 relation_ = 0;
  u32 staged_ = 0;
  bool alarmed_ = false;
};

}  // namespace warplog::relational
