// Runs a chain with its bindings in registers. It starts from, and leaves, the same levels and slots as the
// interpreter, so work is shared and paused as for any rule, and the next launch may interpret the rest.
#pragma once

#include "relational/emit.hpp"
#include "relational/loop.hpp"

namespace warplog::relational {

template <class Team>
class ChainRunner {
 public:
  /// `queue` is private memory for a value of each lane. The runner gets tired after `slice` batches' worth of work.
  WARPLOG_SHARED ChainRunner(const Loop& loop, const Chain& chain, Value* slots, u64* queue, Emitter<Team>& emitter,
                             WorkerCounters<Team>* counters, u32 batches, u32 slice)
      : loop_(loop),
        chain_(chain),
        slots_(slots),
        queue_(queue),
        emitter_(emitter),
        counters_(counters),
        work_(batches * kWorkPerBatch),
        enough_(work_ + slice * kWorkPerBatch) {}

  /// Goes on with the level, and returns how many that are unfinished it has put on the stack after it.
  WARPLOG_SHARED u32 run(Level* level) {
    Team team;
    team.sync();
    const u32 step = level->step;
    Runs runs;
    if (step == chain_.last.step) {
      restore(chain_.last, *level, runs);
      pour(runs);
      move_on(level, runs.at);
      return 0;
    }
    if (chain_.has_two_hops) return hop_twice(level, runs);

    RowSpan rows{level->position, level->limit};
    while (rows.begin < rows.end && !is_tired()) {
      scan(rows, chain_.last, runs);
      pour(runs);
      count(chain_.last.step, runs.at);
    }
    move_on(level, rows.begin);
    return save(chain_.last, runs, level + 1) ? 1 : 0;
  }

  [[nodiscard]] WARPLOG_SHARED u32 batches() const { return (work_ + kWorkPerBatch - 1) / kWorkPerBatch; }

 private:
  /// An interpreted batch takes about as long as this many steps here.
  static constexpr u32 kWorkPerBatch = 2;

  /// A level: for each binding, its run and the value that it carries.
  struct Runs {
    Local<Team, u32> ends;
    Local<Team, u32> origins;
    Local<Team, u32> carried;
    u32 at = 0;
    u32 limit = 0;
    u32 opened_at = 0;
  };

  struct Pairs {
    Team team;
    Local<Team, u32> carried;
    Local<Team, u32> found;
  };

  [[nodiscard]] WARPLOG_SHARED bool is_tired() const { return work_ >= enough_ || emitter_.is_alarmed(); }
  [[nodiscard]] WARPLOG_SHARED u64* numbers(Slot slot) const {
    return reinterpret_cast<u64*>(slots_) + u64{slot} * Team::kLanes;
  }

  WARPLOG_SHARED void count(u32 step, u64 passed) const {
    if (counters_ != nullptr) counters_->count(step, passed);
  }

  WARPLOG_SHARED void move_on(Level* level, u64 position) const {
    count(level->step, position - level->position);
    Team team;
    team.sync();
    team.alone([&] { level->position = position; });
    team.sync();
  }

  WARPLOG_SHARED void restore(const Hop& hop, const Level& level, Runs& runs) const {
    Team all;
    all.begin(Team::kLanes);
    all.each([&](u32 lane) {
      runs.ends[lane] = static_cast<u32>(numbers(hop.ends)[lane]);
      runs.origins[lane] = static_cast<u32>(numbers(hop.ends + 1)[lane]);
      runs.carried[lane] =
          hop.carried_slot == kNoSlot ? 0 : static_cast<u32>(numbers(hop.carried_slot)[lane] - hop.carried_base);
    });
    runs.at = static_cast<u32>(level.position);
    runs.limit = static_cast<u32>(level.limit);
  }

  /// Returns whether there was anything left to save.
  WARPLOG_SHARED bool save(const Hop& hop, Runs& runs, Level* level) const {
    if (runs.at >= runs.limit) return false;
    Team all;
    all.begin(Team::kLanes);
    all.each([&](u32 lane) {
      const u32 end_of_run = runs.origins[lane] + runs.ends[lane];
      numbers(hop.ends)[lane] = runs.ends[lane];
      numbers(hop.ends + 1)[lane] = u64{end_of_run} - runs.ends[lane];
      if (hop.carried_slot != kNoSlot) numbers(hop.carried_slot)[lane] = hop.carried_base + u64{runs.carried[lane]};
    });
    all.alone([&] { *level = {runs.at, runs.limit, 0, hop.step, runs.opened_at / kWorkPerBatch}; });
    all.sync();
    return true;
  }

  /// `team` has a key in `runs.origins`, and the value to carry, for each of its lanes.
  WARPLOG_SHARED void open(Team& team, const Hop& hop, Runs& runs) {
    const u64 delta = hop.old_rows_of == kNoRelation ? kAbsent : stamp_of(loop_.relations[hop.old_rows_of].cursor);
    Local<Team, u32> lengths;
    team.each([&, key = hop.key, fixed = hop.runs, buckets = hop.buckets](u32 lane) {
      const u32 place = runs.origins[lane] + key.rebase;
      lengths[lane] = 0;
      if (place > key.span) return;
      const EntrySpan run = run_at(fixed, buckets, place, delta);
      runs.origins[lane] = static_cast<u32>(run.start);
      lengths[lane] = run.count;
    });
    runs.limit = team.accumulate(runs.ends, [&](u32 lane) { return lengths[lane]; });
    team.each([&, entries = hop.entries](u32 lane) {
      prefetch(entries + runs.origins[lane]);
      runs.origins[lane] -= runs.ends[lane] - lengths[lane];
    });
    runs.at = 0;
    runs.opened_at = work_++;
  }

  WARPLOG_SHARED void scan(RowSpan& rows, const Hop& hop, Runs& runs) {
    Team team;
    const auto left = static_cast<u32>(lesser<u64>(rows.end - rows.begin, 2 * Team::kLanes));
    team.begin(lesser(left, Team::kLanes));
    const u32 width = chain_.row_words;
    team.each([&, words = chain_.rows + rows.begin * width, key = chain_.key, carried = chain_.carried](u32 lane) {
      const u32 at = lane * width;
      const u64 row = words[at] | (width == 2 ? u64{words[at + 1]} << 32 : 0);
      if (const u32 ahead = at + Team::kLanes * width; lane + Team::kLanes < left) read_ahead(words + ahead);
      runs.origins[lane] = static_cast<u32>(row >> key.shift) & key.mask;
      runs.carried[lane] = static_cast<u32>(row >> carried.shift) & carried.mask;
    });
    rows.begin += lesser(left, Team::kLanes);
    open(team, hop, runs);
  }

  /// Takes the next matches, without moving past them.
  WARPLOG_SHARED void draw(const Word* entries, Runs& runs, Pairs& pairs) {
    Local<Team, u32> parents;
    pairs.team.spread(runs.ends, runs.at, lesser(runs.limit - runs.at, Team::kLanes), parents);
    pairs.team.fetch(runs.origins, parents,
                     [&, at = runs.at](u32 lane, u32 origin) { pairs.found[lane] = entries[origin + at + lane]; });
    pairs.team.fetch(runs.carried, parents, [&](u32 lane, u32 carried) { pairs.carried[lane] = carried; });
    ++work_;
  }

  WARPLOG_SHARED static u64 term(Placing placing, u32 offset) { return u64{offset + placing.rebase} * placing.stride; }

  WARPLOG_SHARED_HOT void pour(Runs& runs) {
    if (chain_.last.sink == Sink::Bitmap) {
      pour(runs, [bits = chain_.last.bits](Team& team, Local<Team, u64>& codes) {
        keep_unseen(team, bits, codes);
        team.keep([&](u32 lane) { return atomic::set_bit(bits[codes[lane] / 32], bit_mask(codes[lane])) == 0; });
      });
      return;
    }
    pour(runs, [&](Team& team, Local<Team, u64>& codes) {
      const Table& set = loop_.relations[chain_.last.target].set;
      if constexpr (Team::kPrefetches) team.each([&](u32 lane) { prefetch(set.slots + home_slot(set, codes[lane])); });
      team.keep([&](u32 lane) {
        const Claim claim = claim_code(set, codes[lane]);
        if (claim.slot == kAbsent) emitter_.report_overflow(chain_.last.target, 0);
        return claim.fresh;
      });
    });
  }

  WARPLOG_SHARED static void keep_unseen(Team& team, u32* bits, Local<Team, u64>& codes) {
    // A loop of loads alone lets a CPU overlap them.
    Local<Team, u32> words;
    team.each([&](u32 lane) { words[lane] = atomic::glance(bits[codes[lane] / 32]); });
    team.keep([&](u32 lane) { return (words[lane] & bit_mask(codes[lane])) == 0; });
  }

  /// Emits the last hop's pairs, all of which lie within the relation's ranges. `add` keeps those that were new.
  template <class Add>
  WARPLOG_SHARED void pour(Runs& runs, Add add) {
    const Hop& hop = chain_.last;
    const Word* const entries = hop.entries;
    const Placing carried = hop.carried;
    const Placing found = hop.found;
    for (; runs.at < runs.limit && !is_tired(); runs.at = lesser(runs.at + Team::kLanes, runs.limit)) {
      Pairs pairs;
      Local<Team, u64> codes;
      draw(entries, runs, pairs);
      pairs.team.each(
          [&](u32 lane) { codes[lane] = term(carried, pairs.carried[lane]) + term(found, pairs.found[lane]); });
      add(pairs.team, codes);
      if (!pairs.team.any()) continue;
      emitter_.stage_packed(pairs.team, hop.target, hop.row_words, [&](u32 lane) {
        return u64{pairs.carried[lane] + carried.rebase} << carried.shift | u64{pairs.found[lane] + found.rebase}
                                                                                << found.shift;
      });
    }
  }

  /// Queues the first hop's next pairs that its filter has not seen, as far as there is room.
  WARPLOG_SHARED_HOT void sift(Runs& runs, u32& queued) {
    const Hop& hop = chain_.first;
    Pairs pairs;
    Local<Team, u64> codes;
    draw(hop.entries, runs, pairs);
    Team& team = pairs.team;
    if (hop.sink != Sink::None) {
      // The filter covers all pairs that the next hop can match.
      team.keep([&, carried = hop.carried, found = hop.found](u32 lane) {
        codes[lane] = term(carried, pairs.carried[lane]) + term(found, pairs.found[lane]);
        return pairs.carried[lane] + carried.rebase <= carried.span && pairs.found[lane] + found.rebase <= found.span;
      });
    }
    if (hop.sink == Sink::Bitmap) keep_unseen(team, hop.bits, codes);
    u32 taken = Team::kLanes;
    if (queued + team.count() > Team::kLanes) {
      taken = team.lane_of_rank(Team::kLanes - queued);
      team.keep([&](u32 lane) { return lane < taken; });
    }
    runs.at = lesser(runs.at + taken, runs.limit);

    if (hop.sink == Sink::Bitmap) {
      team.keep([&, bits = hop.bits](u32 lane) {
        return atomic::set_bit(bits[codes[lane] / 32], bit_mask(codes[lane])) == 0;
      });
    } else if (hop.sink == Sink::Hashed) {
      const Table& filter = loop_.duplicate_filters[hop.target];
      if constexpr (Team::kPrefetches)
        team.each([&](u32 lane) { prefetch(filter.slots + home_slot(filter, codes[lane])); });
      team.keep([&](u32 lane) { return first_sighting(filter, codes[lane]); });
    }
    team.each_ranked(
        [&](u32 lane, u32 rank) { queue_[queued + rank] = u64{pairs.carried[lane]} << 32 | pairs.found[lane]; });
    queued += team.count();
  }

  WARPLOG_SHARED void open_queue(u32 queued, Runs& runs) {
    Team team;
    team.begin(queued);
    team.sync();
    team.each([&, key_shift = chain_.turns ? 32 : 0, carries = chain_.last.carried_slot != kNoSlot](u32 lane) {
      runs.origins[lane] = static_cast<u32>(queue_[lane] >> key_shift);
      runs.carried[lane] = carries ? static_cast<u32>(queue_[lane] >> (32 - key_shift)) : 0;
    });
    team.sync();
    open(team, chain_.last, runs);
  }

  WARPLOG_SHARED u32 hop_twice(Level* level, Runs& first) {
    const bool scans = level->step != chain_.first.step;
    RowSpan rows{level->position, scans ? level->limit : 0};
    if (!scans) restore(chain_.first, *level, first);
    Runs last;
    for (u32 queued = 1; queued > 0 && !is_tired();) {
      for (queued = 0; queued < Team::kLanes * 7 / 8 && !is_tired();) {
        if (first.at < first.limit) {
          sift(first, queued);
        } else if (rows.begin < rows.end) {
          count(chain_.first.step, first.at);
          scan(rows, chain_.first, first);
        } else {
          break;
        }
      }
      if (queued == 0) break;
      if (chain_.first.sink != Sink::None) count(chain_.first.step + 1, queued);
      open_queue(queued, last);
      pour(last);
      count(chain_.last.step, last.at);
    }
    if (scans) count(chain_.first.step, first.at);
    move_on(level, scans ? rows.begin : first.at);
    const u32 saved = scans && save(chain_.first, first, level + 1) ? 1 : 0;
    return saved + (save(chain_.last, last, level + 1 + saved) ? 1 : 0);
  }

  const Loop& loop_;
  const Chain& chain_;
  Value* slots_;
  u64* queue_;
  Emitter<Team>& emitter_;
  WorkerCounters<Team>* counters_;
  u32 work_;
  u32 enough_;
};

}  // namespace warplog::relational
