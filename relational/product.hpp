// Runs `c(x, z) :- a(x, y), b(y, z)`, in any order of columns, a word at a time: c's row for x is the OR of b's rows
// for each y, less what c has. It is four steps: a multiply over a's runs, an expand into b's bit rows, a probe of c's,
// and an emit.
//
// Its matches are the tiles of c's rows. New entries of a run meet all of b. Old ones meet the tiles that b's delta has
// changed, but only if that delta is dense. Otherwise the rule's ordinary variant takes it.
#pragma once

#include "relational/emit.hpp"

namespace warplog::relational {

/// The runs of a batch of c's keys.
template <class Team>
struct DueRuns {
  Local<Team, EntrySpan> runs;
  Local<Team, u32> old;   ///< How many of their entries are.
  bool is_dense = false;  ///< Whether those are due too.

  /// Leaves the lanes whose key has entries to multiply.
  WARPLOG_SHARED void find(Team& team, const Loop& loop, u32 step, u64 first_key) {
    const Step& multiply = loop.code.steps[step];
    const IndexView& index = loop.indexes[multiply.target];
    const RelationCursor& own = loop.relations[index.relation].cursor;
    const Value base = loop.indexes[loop.code.steps[step + 2].target].bits.key.base;
    const auto key = [&](u32 /*field*/) {
      return [&](u32 lane) { return static_cast<Value>(base + first_key + lane); };
    };
    is_dense = has_dense_delta(loop, multiply);
    Local<Team, u64> places;
    encode(team, index.keys, key, places);
    team.keep([&](u32 lane) {
      const u64 place = find_slot(index.keys, places[lane], key, lane);
      if (place == kAbsent) return false;
      runs[lane] = run_at(index.runs, index.buckets, place);
      old[lane] = runs[lane].count;
      // An index that took in old rows together with the delta cannot tell them apart.
      if (multiply.version == Version::Delta && own.delta_begin < own.end)
        old[lane] = index.cursor.last_batch == own.delta_begin
                        ? run_at(index.runs, index.buckets, place, stamp_of(own)).count
                        : 0;
      return (is_dense ? 0 : old[lane]) < runs[lane].count;
    });
  }
};

template <class Team>
class ProductRunner {
 public:
  struct Progress {
    u64 position;
    u32 work;  ///< In batches.
    bool is_alarmed;
  };

  /// It has the stage to itself, and leaves it empty.
  WARPLOG_SHARED_COLD static Progress run(const Loop& loop, u32 step, RowSpan open, Value* slots, Word* stage,
                                          WorkerCounters<Team>* counters) {
    ProductRunner runner(loop, step, open.begin, stage, counters);
    const u64 position = runner.take(open, reinterpret_cast<u64*>(slots));
    runner.emitter_.flush(Team{});
    return {position, runner.work_, runner.emitter_.is_alarmed()};
  }

 private:
  WARPLOG_SHARED ProductRunner(const Loop& loop, u32 step, u64 position, Word* stage, WorkerCounters<Team>* counters)
      : loop_(loop),
        step_(step),
        runs_(loop.indexes[loop.code.steps[step].target]),
        rows_(loop.indexes[loop.code.steps[step + 1].target].bits),
        known_(loop.indexes[loop.code.steps[step + 2].target].bits),
        tile_(quotient(position, known_.keys(), false)),
        emitter_(loop, stage, counters),
        counters_(counters) {}

  /// Finds the runs of a batch of keys together, and then takes them one by one. Returns how far it came.
  WARPLOG_SHARED u64 take(RowSpan open, u64* frame) {
    const u64 first_key = open.begin - tile_ * known_.keys();
    const auto count =
        static_cast<u32>(lesser<u64>(Team::kLanes, lesser(open.end - open.begin, known_.keys() - first_key)));
    u64* const lanes = frame;
    u64* const starts = lanes + Team::kLanes;
    u64* const counts = starts + Team::kLanes;
    Team team;
    DueRuns<Team> due;
    team.begin(count);
    due.find(team, loop_, step_, first_key);
    team.sync();
    team.each_ranked([&](u32 lane, u32 rank) {
      lanes[rank] = lane;
      starts[rank] = due.runs[lane].start;
      counts[rank] = u64{due.old[lane]} << 32 | due.runs[lane].count;
    });
    team.sync();
    const DenseBlock* const block = block_with_sums();
    for (u32 rank = 0, keys = team.count(); rank < keys; ++rank) {
      if (work_ > loop_.slice || emitter_.is_alarmed()) return open.begin + lanes[rank];
      const auto old_count = static_cast<u32>(counts[rank] >> 32);
      const u64 key = first_key + lanes[rank];
      if (const u32 row = block == nullptr ? 0 : block->row_of_key[key]; row != 0) {
        take_sum(key, block->sum(tile_, row - 1));
      } else {
        multiply(key, {starts[rank], static_cast<u32>(counts[rank])}, old_count, due.is_dense ? 0 : old_count);
      }
    }
    return open.begin + count;
  }

  [[nodiscard]] WARPLOG_SHARED const DenseBlock* block_with_sums() const {
    for (u64 at = 0; at < loop_.dense_blocks.rows(); ++at) {
      const DenseBlock& block = loop_.dense_blocks[at];
      const DenseBlock::State& state = *block.state;
      if (block.step == step_ && state.has_sums && state.a_rows == loop_.relations[runs_.relation].cursor.end &&
          state.b_rows == cursor_of_rows().end)
        return &block;
    }
    return nullptr;
  }

  [[nodiscard]] WARPLOG_SHARED const RelationCursor& cursor_of_rows() const {
    return loop_.relations[loop_.indexes[loop_.code.steps[step_ + 1].target].relation].cursor;
  }

  WARPLOG_SHARED void take_sum(u64 key, const u64* tile) {
    Team words;
    words.begin(kTileWords);
    Local<Team, u64> sum;
    words.each([&](u32 lane) { sum[lane] = tile[lane]; });
    ++work_;
    if (counters_ != nullptr) counters_->count(step_, 1);
    emit_new(key, words, sum);
  }

  WARPLOG_SHARED void multiply(u64 key, EntrySpan run, u32 old_count, u32 first) {
    const u32 fresh = BitRows::stamp(cursor_of_rows());
    const u64 tile = tile_ * rows_.keys();
    const Column entry = runs_.payload[0].in_entry;
    Team words;
    words.begin(kTileWords);
    Local<Team, u64> sum;
    words.each([&](u32 lane) { sum[lane] = 0; });
    u32 merged = 0;
    Team entries;
    in_batches(entries, first, run.count, [&](u64 at) {
      Local<Team, u32> rows;
      entries.keep([&](u32 lane) {
        const u64 row = rows_.key.offset_of(entry.read(runs_.entries.row(run.start + at + lane)));
        rows[lane] = static_cast<u32>(row);
        const u32 stamp = row <= rows_.key.span ? rows_.stamps[tile + row] : 0;
        return at + lane < old_count ? stamp == fresh : stamp != 0;
      });
      entries.merge_tiles(sum, rows_.words + tile * kTileWords, rows);
      merged += entries.count();
    });
    work_ += 1 + (run.count - first + 4 * merged) / Team::kLanes;
    if (counters_ != nullptr) {
      counters_->count(step_, 1);
      counters_->count(step_ + 1, merged);
    }
    if (merged > 0) emit_new(key, words, sum);
  }

  /// The planner has seen to it that c's matrix has all of b's tiles.
  WARPLOG_SHARED void emit_new(u64 key, Team& words, Local<Team, u64>& sum) {
    const Value tile = tile_of(rows_.value.base) + static_cast<Value>(tile_);
    const u64* const known = known_.words + ((tile - tile_of(known_.value.base)) * known_.keys() + key) * kTileWords;
    Local<Team, u32> ends;
    const u32 total = words.accumulate(ends, [&](u32 lane) { return count_bits(sum[lane] &= ~known[lane]); });
    if (counters_ != nullptr) {
      counters_->count(step_ + 1, total);
      counters_->count(step_ + 2, total);
    }
    const Step& emit = loop_.code.steps[step_ + 3];
    for (u32 at = 0; at < total; at += Team::kLanes, ++work_) {
      Team team;
      Local<Team, u32> bits;
      team.spread_bits(sum, ends, at, lesser(Team::kLanes, total - at), bits);
      emitter_.emit(team, emit.target, [&](u32 field) {
        return [&, is_key = (field == 1) == emit.is_transposed](u32 lane) {
          return is_key ? static_cast<Value>(known_.key.base + key) : tile * kTileBits + bits[lane];
        };
      });
    }
  }

  const Loop& loop_;
  u32 step_;
  const IndexView& runs_;
  const BitRows& rows_;
  const BitRows& known_;
  u64 tile_;  ///< Among b's.
  Emitter<Team> emitter_;
  WorkerCounters<Team>* counters_;
  u32 work_ = 1;
};

}  // namespace warplog::relational
