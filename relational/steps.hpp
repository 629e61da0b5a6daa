// What each kind of step does to a batch of bindings.
#pragma once

#include "relational/emit.hpp"
#include "relational/loop.hpp"

namespace warplog::relational {

template <class Team>
class Batch {
 public:
  WARPLOG_SHARED Batch(const Loop& loop, Value* slots) : loop_(loop), slots_(slots) {}

  /// Fills the batch with `count` matches of a scan or an expand, from `position` on.
  WARPLOG_SHARED void fill(const Step& step, u64 position, u32 count) {
    team_.sync();
    if (step.kind == StepKind::Scan) {
      read_rows(step, position, count);
    } else {
      read_entries(step, position, count);
    }
  }

  /// Runs a step that neither opens a level nor ends the rule. Returns whether any binding is left.
  WARPLOG_SHARED bool narrow(const Step& step) {
    switch (step.kind) {
      case StepKind::Constant:
        team_.each([&, result = slot(step.result)](u32 lane) { result[lane] = step.constant; });
        return true;
      case StepKind::Compute:
        compute(step);
        break;
      case StepKind::Filter:
        filter(step);
        break;
      case StepKind::Probe:
        probe(step);
        break;
      default:
        drop_duplicates(step);
    }
    return team_.any();
  }

  /// Finds each binding's run for an expand. Returns the number of matches in all.
  WARPLOG_SHARED u64 find_runs(const Step& step) {
    const IndexView& index = loop_.indexes[step.target];
    const u64 delta = step.version == Version::Old ? stamp_of(loop_.relations[index.relation].cursor) : kAbsent;
    u64* const ends = numbers(step.result);
    u64* const origins = numbers(step.result + 1);
    Local<Team, u64> places;
    Local<Team, u32> lengths;
    encode(team_, index.keys, key(step), places);
    team_.keep([&](u32 lane) {
      places[lane] = find_slot(index.keys, places[lane], key(step), lane);
      if (places[lane] != kAbsent) prefetch(index.buckets + places[lane]);
      return places[lane] != kAbsent;
    });
    team_.each([&](u32 lane) {
      const Bucket& bucket = index.buckets[places[lane]];
      lengths[lane] = delta != kAbsent && bucket.stamp == delta ? bucket.old_count : bucket.count;
      places[lane] = bucket.start;
      prefetch(index.entries.row(bucket.start));
    });
    const u64 total = team_.accumulate(ends, [&](u32 lane) { return u64{lengths[lane]}; });
    team_.each([&](u32 lane) { origins[lane] = places[lane] - (ends[lane] - lengths[lane]); });
    return total;
  }

  WARPLOG_SHARED void emit(const Step& step, Emitter<Team>& emitter) { emitter.emit(team_, step.target, key(step)); }

 private:
  [[nodiscard]] WARPLOG_SHARED Value* slot(Slot number) const { return slots_ + u64{number} * Team::kLanes; }
  [[nodiscard]] WARPLOG_SHARED u64* numbers(Slot number) const { return reinterpret_cast<u64*>(slot(number)); }
  [[nodiscard]] WARPLOG_SHARED const Value* operand(const Step& step, u32 position) const {
    return slot(loop_.code.operands[step.operands + position]);
  }

  [[nodiscard]] WARPLOG_SHARED auto key(const Step& step) const {
    return [slots = slots_, operands = loop_.code.operands + step.operands](u32 field) {
      return [values = slots + u64{operands[field]} * Team::kLanes](u32 lane) { return values[lane]; };
    };
  }

  WARPLOG_SHARED void read_rows(const Step& step, u64 first, u32 count) {
    team_.begin(count);
    for (u32 read = 0; read < step.read_count; ++read) {
      const RowsView& log = loop_.relations[step.target].log;
      const TensorView<Word> rows = log.words.slice(first, count);
      const Move move = loop_.code.moves[step.moves + read];
      const Column column = log.columns[move.from];
      team_.each([&, to = slot(move.to)](u32 lane) { to[lane] = column.read(rows.row(lane)); });
    }
  }

  WARPLOG_SHARED void read_entries(const Step& step, u64 position, u32 count) {
    const IndexView& index = loop_.indexes[step.target];
    const TensorView<Word> entries = index.entries;
    const Move* moves = loop_.code.moves + step.moves;
    const u64* const origins = numbers(step.result + 1);
    Local<Team, u32> parents;
    team_.spread(numbers(step.result), position, count, parents);
    for (u32 copy = 0; copy < step.copy_count; ++copy) {
      const Move move = *moves++;
      team_.each([&, from = slot(move.from), to = slot(move.to)](u32 lane) { to[lane] = from[parents[lane]]; });
    }
    for (u32 read = 0; read < step.read_count; ++read) {
      const Move move = *moves++;
      const Column column = index.payload[move.from].in_entry;
      team_.each([&, to = slot(move.to)](u32 lane) {
        to[lane] = column.read(entries.row(origins[parents[lane]] + position + lane));
      });
    }
  }

  WARPLOG_SHARED void compute(const Step step) {
    const Value* const a = operand(step, 0);
    const Value* const b = operand(step, 1);
    if (divides(step.operation, step.domain)) team_.keep([&](u32 lane) { return b[lane] != 0; });
    team_.each([&, result = slot(step.result)](u32 lane) {
      result[lane] = apply(step.operation, step.domain, a[lane], b[lane], loop_.symbol_ranks);
    });
  }

  WARPLOG_SHARED void filter(const Step step) {
    const Value* const a = operand(step, 0);
    const Value* const b = operand(step, 1);
    team_.keep([&](u32 lane) { return holds(step.test, step.domain, a[lane], b[lane], loop_.symbol_ranks); });
  }

  WARPLOG_SHARED void probe(const Step& step) {
    const Table& table = step.in_index ? loop_.indexes[step.target].keys : loop_.relations[step.target].set;
    const bool negated = step.negated;
    Local<Team, u64> codes;
    encode(team_, table, key(step), codes);
    team_.keep([&](u32 lane) { return contains(table, codes[lane], key(step), lane) != negated; });
  }

  WARPLOG_SHARED void drop_duplicates(const Step& step) {
    const Table& table = loop_.duplicate_filters[step.target];
    Local<Team, u64> codes;
    encode(team_, table, key(step), codes);
    team_.keep([&](u32 lane) { return first_sighting(table, codes[lane]); });
  }

  const Loop& loop_;
  Value* slots_;
  Team team_;
};

}  // namespace warplog::relational
