// What each kind of step does to a batch of bindings.
#pragma once

#include "relational/contest.hpp"
#include "relational/emit.hpp"
#include "relational/loop.hpp"
#include "relational/search_steps.hpp"
#include "relational/sequence.hpp"
#include "relational/sieve.hpp"

namespace warplog::relational {

/// With `Basic`, it knows only the basic steps.
template <class Team, bool Basic>
class Batch {
 public:
  WARPLOG_SHARED Batch(const Loop& loop, Value* slots, Emitter<Team>& emitter)
      : loop_(loop), slots_(slots), emitter_(emitter) {}

  /// See SearchSteps::skip.
  WARPLOG_SHARED RowSpan skip(const Step& step, RowSpan open) {
    if (Basic || (step.found == kNoSlot && step.kind != StepKind::Search)) return open;
    return searches().skip(team_, step, open);
  }

  /// Fills the batch from a level's matches, and returns the position of the first that it has not dealt with. The
  /// batch may be left empty. `work` grows by about the cost of one batch for each that was taken.
  WARPLOG_SHARED u64 fill(const Step& step, u64 position, u64 limit, u32& work) {
    team_.sync();
    Local<Team, u32> parents;
    if (step.sieve != 0) {
      if (const u64 end = sieve(step, position, limit, work, parents); end > position) return end;
    }
    ++work;
    const auto count = static_cast<u32>(lesser<u64>(Team::kLanes, limit - position));
    if (step.kind == StepKind::Scan) {
      read_rows(step, position, count, limit);
      return position + count;
    }
    team_.spread(numbers(step.result), position, count, parents);
    copy_from_parents(step, parents);
    if (Basic || step.kind == StepKind::Expand) {
      read_entries(step, position, parents);
    } else if (step.kind == StepKind::Search) {
      searches().read_candidates(team_, step, position, parents);
    } else {
      read_sequences(step, position, parents);
    }
    return position + count;
  }

  [[nodiscard]] WARPLOG_SHARED bool is_empty() const { return !team_.any(); }
  [[nodiscard]] WARPLOG_SHARED u32 size() const { return team_.count(); }

  /// Runs a step that neither opens a level nor ends the rule. Returns whether any binding is left.
  WARPLOG_SHARED bool narrow(const Step& step) {
    switch (step.kind) {
      case StepKind::Constant:
        assign(step, step.constant);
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
      case StepKind::Measure:
        count_entries(step);
        return true;
      case StepKind::Distinct:
        drop_duplicates(step);
        break;
      default:
        if constexpr (!Basic) narrow_further(step);
    }
    return team_.any();
  }

  /// Finds each binding's run for a step that opens a level. Returns the number of matches in all.
  WARPLOG_SHARED u64 measure(const Step& step) {
    if (Basic || step.kind == StepKind::Expand) return find_runs(step);
    return step.kind == StepKind::Search ? searches().find_candidates(team_, step) : measure_sequences(step);
  }

  WARPLOG_SHARED void finish(const Step& step) {
    if (Basic || step.kind == StepKind::Emit) {
      emitter_.emit(team_, step.target, key(step));
    } else if (step.kind == StepKind::Fold) {
      fold(step);
    } else if (step.kind == StepKind::Kill) {
      team_.each([&, rows = operand(step, 0)](u32 lane) { loop_.relations[step.target].kill(rows[lane]); });
      team_.alone([&] { atomic::store(loop_.control->killed, 1U); });
    } else {
      team_.each([&](u32 lane) {
        loop_.control->convergence.spoil(Status::Raised, step.target, step.count == 0 ? 0 : operand(step, 0)[lane]);
      });
    }
  }

 private:
  [[nodiscard]] WARPLOG_SHARED SearchSteps<Team> searches() const { return {loop_, slots_}; }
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

  WARPLOG_SHARED u64 sieve(const Step& step, u64 position, u64 limit, u32& work, Local<Team, u32>& parents) {
    Sieve<Team> sieve(loop_, step, slots_);
    if (!sieve.serves()) return position;
    const u64 end =
        sieve.skim(team_, parents, slot(loop_.code.moves[step.moves + step.copy_count].to), position, limit, work);
    copy_from_parents(step, parents);
    return end;
  }

  WARPLOG_SHARED void copy_from_parents(const Step& step, Local<Team, u32>& parents) {
    for (u32 copy = 0; copy < step.copy_count; ++copy) {
      const Move move = loop_.code.moves[step.moves + copy];
      team_.each([&, from = slot(move.from), to = slot(move.to)](u32 lane) { to[lane] = from[parents[lane]]; });
    }
  }

  WARPLOG_SHARED void read_rows(const Step& step, u64 first, u32 count, u64 limit) {
    team_.begin(count);
    if (first + count < limit)
      team_.each(
          [&, next = loop_.relations[step.target].log.words.slice(first + count, limit - first - count)](u32 lane) {
            if (lane < next.rows()) read_ahead(next.row(lane));
          });
    for (u32 read = 0; read < step.read_count; ++read) {
      const RowsView& log = loop_.relations[step.target].log;
      const TensorView<Word> rows = log.words.slice(first, count);
      const Move move = loop_.code.moves[step.moves + read];
      if (!Basic && move.from == kRowNumber) {
        team_.each([&, to = numbers(move.to)](u32 lane) { to[lane] = first + lane; });
        continue;
      }
      const Column column = log.columns[move.from];
      team_.each([&, to = slot(move.to)](u32 lane) { to[lane] = column.read(rows.row(lane)); });
    }
  }

  WARPLOG_SHARED u64 find_runs(const Step& step) {
    const IndexView& index = loop_.indexes[step.target];
    const RelationCursor& cursor = loop_.relations[index.relation].cursor;
    const u64 delta = step.version == Version::Old ? stamp_of(cursor) : kAbsent;
    // An index that took in old rows together with the delta cannot tell them apart.
    const bool skips_old = !Basic && step.version == Version::Delta && index.cursor.last_batch == cursor.delta_begin;
    u64* const ends = numbers(step.result);
    u64* const origins = numbers(step.result + 1);
    Local<Team, u64> places;
    Local<Team, u32> lengths;
    encode(team_, index.keys, key(step), places);
    team_.keep([&](u32 lane) {
      places[lane] = find_slot(index.keys, places[lane], key(step), lane);
      if (places[lane] != kAbsent) index.prefetch_run(places[lane]);
      return places[lane] != kAbsent;
    });
    team_.each([&](u32 lane) {
      EntrySpan run = run_at(index.runs, index.buckets, places[lane], delta);
      if (skips_old) {
        const u32 old = run_at(index.runs, index.buckets, places[lane], stamp_of(cursor)).count;
        run = {run.start + old, run.count - old};
      }
      lengths[lane] = run.count;
      places[lane] = run.start;
      prefetch(index.entries.row(run.start));
    });
    const u64 total = team_.accumulate(ends, [&](u32 lane) { return u64{lengths[lane]}; });
    team_.each([&](u32 lane) { origins[lane] = places[lane] - (ends[lane] - lengths[lane]); });
    return total;
  }

  WARPLOG_SHARED void read_entries(const Step& step, u64 position, Local<Team, u32>& parents) {
    const IndexView& index = loop_.indexes[step.target];
    const TensorView<Word> entries = index.entries;
    const u64* const origins = numbers(step.result + 1);
    for (u32 read = 0; read < step.read_count; ++read) {
      const Move move = loop_.code.moves[step.moves + step.copy_count + read];
      const Column column = index.payload[move.from].in_entry;
      team_.each([&, to = slot(move.to)](u32 lane) {
        to[lane] = column.read(entries.row(origins[parents[lane]] + position + lane));
      });
    }
  }

  WARPLOG_SHARED void count_segments(const Step& step) {
    const IndexView& index = loop_.indexes[step.target];
    const bool has_tail = loop_.relations[index.relation].cursor.end > index.ordering->sorted_rows();
    assign(step, index.ordering->segments + (has_tail ? 1 : 0));
  }

  [[nodiscard]] WARPLOG_SHARED Sequence sequence(const Step& step, u32 lane) const {
    const u32 arguments = step.count - (step.kind == StepKind::InSequence ? 1 : 0);
    return Sequence::of(step.domain, operand(step, 0)[lane], operand(step, 1)[lane],
                        arguments == 3 ? operand(step, 2) + lane : nullptr);
  }

  WARPLOG_SHARED u64 measure_sequences(const Step& step) {
    u64* const ends = numbers(step.result);
    Local<Team, u64> lengths;
    const u64 total = team_.accumulate(ends, [&](u32 lane) { return lengths[lane] = sequence(step, lane).length(); });
    team_.each([&, origins = numbers(step.result + 1)](u32 lane) { origins[lane] = lengths[lane] - ends[lane]; });
    return total;
  }

  WARPLOG_SHARED void read_sequences(const Step& step, u64 position, Local<Team, u32>& parents) {
    const u64* const origins = numbers(step.result + 1);
    team_.each([&, to = slot(loop_.code.moves[step.moves + step.copy_count].to)](u32 lane) {
      to[lane] = sequence(step, parents[lane]).at(origins[parents[lane]] + position + lane);
    });
  }

  WARPLOG_SHARED void assign(const Step& step, Value value) {
    team_.each([&, result = slot(step.result)](u32 lane) { result[lane] = value; });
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
    const Table& table = table_of(loop_, step);
    const bool negated = step.negated;
    Local<Team, u64> codes;
    encode(team_, table, key(step), codes);
    team_.keep([&](u32 lane) { return contains(table, codes[lane], key(step), lane) != negated; });
  }

  WARPLOG_SHARED void count_entries(const Step& step) {
    const IndexView& index = loop_.indexes[step.target];
    Local<Team, u64> codes;
    encode(team_, index.keys, key(step), codes);
    team_.each([&, result = slot(step.result)](u32 lane) {
      const u64 place = find_slot(index.keys, codes[lane], key(step), lane);
      result[lane] = place == kAbsent ? 0 : run_at(index.runs, index.buckets, place).count;
    });
  }

  WARPLOG_SHARED void drop_duplicates(const Step& step) {
    const Table& table = loop_.duplicate_filters[step.target];
    Local<Team, u64> codes;
    encode(team_, table, key(step), codes);
    team_.keep([&](u32 lane) { return first_sighting(table, codes[lane]); });
  }

  WARPLOG_SHARED void narrow_further(const Step& step) {
    switch (step.kind) {
      case StepKind::Round:
        assign(step, static_cast<Value>(loop_.control->convergence.receipt().rounds));
        break;
      case StepKind::Unpack:
        unpack(step);
        break;
      case StepKind::Alive:
        team_.keep(
            [&, rows = operand(step, 0)](u32 lane) { return loop_.relations[step.target].is_alive(rows[lane]); });
        break;
      case StepKind::Segments:
        count_segments(step);
        break;
      case StepKind::Summarise:
        searches().summarise(team_, step);
        break;
      case StepKind::InSequence:
        team_.keep([&](u32 lane) { return sequence(step, lane).has(operand(step, step.count - 1)[lane]); });
        break;
      case StepKind::Track:
        FirstMatch<Team>(step, slots_).track(team_, *loop_.control);
        break;
      case StepKind::Found:
        FirstMatch<Team>(step, slots_).find(team_);
        break;
      case StepKind::Improves:
        drop_beaten(step);
        break;
      case StepKind::Loses:
        team_.keep([&, rows = operand(step, 0)](u32 lane) {
          return loses(&loop_.indexes[step.target], step.count, rows[lane]);
        });
        break;
      default:
        intern(step);
    }
  }

  WARPLOG_SHARED void drop_beaten(const Step& step) {
    const IndexView& index = loop_.indexes[step.target];
    const RowsView& log = loop_.relations[index.relation].log;
    Local<Team, u64> slots;
    find_titles(team_, loop_, index, key(step), slots);
    team_.keep([&, column = log.columns[step.constant], values = operand(step, step.count - 1)](u32 lane) {
      const u64 held = slots[lane] == kAbsent ? 0 : index.champions[slots[lane]];
      return held == 0 || extreme_key(step.descends, step.domain, values[lane]) >
                              extreme_key(step.descends, step.domain, column.read(log.words.row(held - 1)));
    });
  }

  WARPLOG_SHARED void unpack(const Step& step) {
    RelationView& records = loop_.relations[step.target];
    const Value* const record = operand(step, 0);
    // A cast can make any number pass for a record.
    team_.keep([&](u32 lane) {
      const u64 row = static_cast<u64>(record[lane]) - 1;
      return row < records.cursor.end || (row < records.log.words.rows() && row < atomic::load(records.cursor.tail));
    });
    for (u32 read = 0; read < step.read_count; ++read) {
      const Move move = loop_.code.moves[step.moves + read];
      team_.each([&, to = slot(move.to)](u32 lane) { to[lane] = records.log.read(record[lane] - 1, move.from); });
    }
  }

  /// Nothing may add to the table meanwhile.
  WARPLOG_SHARED void find_record(const Step& step) {
    const Table& records = loop_.relations[step.target].set;
    Local<Team, u64> codes;
    encode(team_, records, key(step), codes);
    team_.keep([&, result = slot(step.result)](u32 lane) {
      const u64 place = find_slot(records, codes[lane], key(step), lane);
      if (place != kAbsent) result[lane] = static_cast<Value>(row_slot::row_of(records.slots[place]) + 1);
      return place != kAbsent;
    });
  }

  /// Packs a record, or asks.
  WARPLOG_SHARED void intern(const Step& step) {
    if (step.only_finds) return find_record(step);
    Local<Team, u64> rows;
    emitter_.intern(team_, step.target, key(step), rows);
    Value* const result = slot(step.result);
    if (step.kind == StepKind::Pack) {
      team_.each([&](u32 lane) { result[lane] = static_cast<Value>(rows[lane] + 1); });
      return;
    }
    const RelationView& memo = loop_.relations[step.target];
    Team waiting = team_;
    waiting.keep([&, answered = memo.cursor.answered](u32 lane) { return rows[lane] >= answered; });
    if (waiting.any()) {
      team_.alone([&] { atomic::set_bit(loop_.control->unanswered, 1U << static_cast<u32>(memo.responder)); });
      if (step.found != kNoSlot) FirstMatch<Team>(step, slots_).postpone(waiting);
      team_.keep([&, answered = memo.cursor.answered](u32 lane) { return rows[lane] < answered; });
    }
    const Reply reply = step.reply;
    const bool is_extreme = reply == Reply::Least || reply == Reply::Greatest;
    team_.keep([&](u32 lane) {
      const Answer answer = memo.answers[rows[lane]];
      result[lane] = reply == Reply::Existence ? static_cast<Value>(answer.exists) : answer.value;
      if (is_extreme)
        result[lane] = from_extreme_key(reply == Reply::Least, step.domain, static_cast<u64>(answer.value));
      return answer.exists != 0 || (reply != Reply::Value && !is_extreme);
    });
  }

  WARPLOG_SHARED void fold(const Step& step) {
    Answer* const answers = loop_.relations[step.target].answers;
    const Value* const requests = operand(step, 0);
    const Value* const values = operand(step, 1);
    const auto cell_of = [&](Value request) -> u64& { return reinterpret_cast<u64&>(answers[request].value); };
    if (step.reply != Reply::Total) {
      team_.each([&](u32 lane) {
        atomic::raise_to(cell_of(requests[lane]), extreme_key(step.reply == Reply::Least, step.domain, values[lane]));
        atomic::raise_to(answers[requests[lane]].exists, u64{1});
      });
      return;
    }
    // A large group fills whole batches, which then add to its one cell once.
    team_.sync();
    const Value first = requests[team_.lane_of_rank(0)];
    team_.keep([&](u32 lane) {
      if (requests[lane] != first) atomic::add(cell_of(requests[lane]), static_cast<u64>(values[lane]));
      return requests[lane] == first;
    });
    const u64 total = team_.accumulate(numbers(step.result), [&](u32 lane) { return static_cast<u64>(values[lane]); });
    team_.alone([&] { atomic::add(cell_of(first), total); });
  }

  const Loop& loop_;
  Value* slots_;
  Emitter<Team>& emitter_;
  Team team_;
};

}  // namespace warplog::relational
