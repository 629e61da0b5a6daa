// Everything that one launch works on. A turn of the loop is
//
//   count, place and scatter the rows that indexes lack; run one pass of the rules; advance.
//
// A phase's first pass runs the rules that have a delta. Workers that fall behind leave their work in a backlog, and
// further passes run that, until none is left.
#pragma once

#include "relational/chain.hpp"
#include "relational/code.hpp"
#include "relational/dense_block.hpp"
#include "relational/index.hpp"
#include "relational/mailbox.hpp"
#include "relational/receipt.hpp"
#include "relational/signals.hpp"
#include "relational/step_counters.hpp"

namespace warplog::relational {

/// A rule or an index with work to do. It owns the tickets from `first_ticket` up to the next assignment's.
struct Assignment {
  u64 first_ticket;
  u64 subject;
};

/// The size of a list of assignments, in one word so that one atomic addition appends to it.
struct AgendaSize {
  static constexpr u32 kTicketBits = 40;
  u64 packed = 0;

  [[nodiscard]] WARPLOG_SHARED u32 assignments() const { return static_cast<u32>(packed >> kTicketBits); }
  [[nodiscard]] WARPLOG_SHARED u64 tickets() const { return packed & ((u64{1} << kTicketBits) - 1); }

  WARPLOG_SHARED void append(Assignment* agenda, u32 subject, u64 ticket_count) {
    const AgendaSize before{atomic::add(packed, u64{1} << kTicketBits | ticket_count)};
    agenda[before.assignments()] = {before.tickets(), subject};
  }

  [[nodiscard]] WARPLOG_SHARED Assignment owner(const Assignment* agenda, u64 ticket) const {
    u32 low = 0;
    for (u32 high = assignments(); high - low > 1;) {
      const u32 middle = (low + high) / 2;
      (agenda[middle].first_ticket <= ticket ? low : high) = middle;
    }
    return agenda[low];
  }
};

/// Some of the matches of a scan, or of an expand whose bindings are in a snapshot.
struct Task {
  u32 step;
  u32 snapshot;
  u64 begin;
  u64 end;
};

/// A worker shares at most once in each pass of a launch, so a backlog starts a launch with this much room for each.
constexpr u64 kTasksPerWorker = 96;

struct Backlog {
  VectorView<Task> tasks;
  TensorView<Value> snapshots;
};

/// The pass under way. It outlives a launch that pauses.
struct Pass {
  u64 tickets = 0;
  u64 next_ticket = 0;
  u64 grain = 0;  ///< Rows for each ticket of a first pass.
  u32 number = 0;
  AgendaSize rules;
};

/// A run that is too long for the team that gives it a new place to copy.
struct LongMove {
  const Word* from;
  Word* to;
  u64 words;
};

constexpr u32 kMostLongMoves = 4096;

/// Says that a round has left a relation with `end` rows.
struct JournalEntry {
  u32 relation;
  u32 round;  ///< By `Control::rounds_moved`.
  u64 end;
};

/// What changes during a launch, apart from relations and indexes.
struct Control {
  ConvergenceControl convergence;
  Phase phase = Phase::Derive;
  bool phase_begun = false;
  bool only_askers = false;   ///< The other rules have run to their end in this phase.
  u32 asking_passes = 0;      ///< Since then.
  bool folding = false;       ///< The pass runs the rules that fold.
  bool has_all_rows = false;  ///< Those that other ranks have derived in this round have been added.
  u32 tier = 0;
  /// Deriving may scan a part of the rows at a time, so that the host can forget the requests of each.
  u32 part = 0;
  u32 parts = 1;
  u32 stalled = 0;  ///< An index is incomplete, so no rule may run.
  u32 changed = 0;
  u32 has_contenders = 0;  ///< A relation whose rows can die has changed.
  u32 turns = 0;
  u32 read_indexes = 0;  ///< By the rules of the phase.
  u32 needs_indexes = 0;
  u32 long_moves = 0;      ///< In this turn. Those beyond the most were copied at once.
  u32 feeding_step = ~0U;  ///< Of a rule that was adding rows when a relation last ran short of room.
  u32 unanswered = 0;      ///< A bit for each Responder that a binding waits for.
  u32 posts = 0;
  Mailbox::Reply reply = Mailbox::Reply::None;
  u32 patches = 0;  ///< In the reply.
  u32 killed = 0;
  u32 contest_passes = 0;  ///< In this round.
  u32 contest_open = 0;
  u32 size_reached = 0;
  u32 rounds_moved = 0;
  u32 journal_size = 0;
  u32 wants_host = 0;  ///< At the end of the round.
  u64 deadline = 0;    ///< If the launch has a time limit.
  u64 scanned_rows = 0;
  u64 derived_rows = 0;  ///< Of the stratum, if the loop reports progress.
  Pass pass;
  AgendaSize indexes;
  alignas(kCacheLine) u64 tickets_taken = 0;
  alignas(kCacheLine) u64 batches = 0;
  u64 shared_tasks = 0;
  u64 shared_snapshots = 0;
  Laps laps;  ///< If the loop is profiled.
};

enum class Repetition : u8 {
  Seed,      ///< One round that does not count: it gives a recursive stratum its first delta.
  Once,      ///< One round.
  Fixpoint,  ///< Rounds until one changes nothing.
};

/// Where a worker stands in one level of a rule.
struct Level {
  u64 position;
  u64 limit;
  u64 first;
  u32 step;
  u32 entered_at;  ///< The task's count of batches at that time.
};

/// A worker's private memory, in values: its staged rows, its queue, its stack of levels, then its slots.
struct FrameShape {
  static constexpr u32 kStageWordsPerLane = 12;
  u32 lanes = 0;
  u32 levels = 0;
  u32 slots = 0;

  [[nodiscard]] WARPLOG_SHARED constexpr u32 queue_offset() const { return lanes * kStageWordsPerLane / 2; }
  [[nodiscard]] WARPLOG_SHARED constexpr u32 stack_offset() const { return queue_offset() + lanes; }
  [[nodiscard]] WARPLOG_SHARED u32 slots_offset() const { return stack_offset() + levels * (sizeof(Level) / 8); }
  [[nodiscard]] WARPLOG_SHARED u32 size() const { return slots_offset() + slots * lanes; }
};

/// The widest row that can be staged. Wider ones need a row hash.
constexpr u32 kMaxStagedWords = 4;

constexpr u64 kNoBudget = ~u64{0};

struct Loop {
  Control* control = nullptr;
  VectorView<RelationView> relations;
  VectorView<IndexView> indexes;
  const Table* duplicate_filters = nullptr;
  VectorView<const DenseBlock> dense_blocks;
  Code code;
  const Chain* chains = nullptr;
  const u32* chain_of_step = nullptr;  ///< Its number plus one, or 0. Null if there are no chains.
  KernelVariant variant = KernelVariant::Full;
  const Value* symbol_ranks = nullptr;  ///< For comparisons.
  const Value* choice_ranks = nullptr;  ///< For contests.
  /// For each of the stratum's relations, where each tier but the last left its log in this round.
  TensorView<u64> tier_ends;

  Signals* signals = nullptr;
  Mailbox* mailbox = nullptr;
  VectorView<const u32> mailed;      ///< The relations whose new rows go into the mailbox.
  VectorView<JournalEntry> journal;  ///< Empty if the rounds need not be remembered.
  /// Empty, or rows with one for each step. Workers spread over the rows, so that few add to the same address.
  TensorView<StepCounters> tallies;

  Assignment* rule_agenda = nullptr;
  Assignment* index_agenda = nullptr;
  LongMove* long_moves = nullptr;
  u32 long_move_words = 0;  ///< The least.
  Backlog backlogs[2];      ///< Pass n fills number n % 2 and runs the other.

  FrameShape frame;
  Value* frames = nullptr;  ///< One for each worker, unless the back end has better memory for them.
  u32 prompt_indexes = 0;   ///< These may not fall behind, whether or not a rule is about to read them.
  u32 workers = 0;
  u32 slice = 0;                ///< Batches after which a worker looks up from its task.
  u32 most_contest_passes = 0;  ///< After which the host finishes a round's contests.
  u64 batch_budget = kNoBudget;
  u64 time_limit = 0;  ///< In nanoseconds, or 0 for none.
  Repetition repetition = Repetition::Once;
  bool has_copies = false;  ///< What the first tier derives joins the delta of the same round.
  bool exchanges_rows = false;
  bool has_size_limits = false;
  bool reports_progress = false;
  bool orderings_grow = false;
  bool indexes_grow = false;  ///< Otherwise they need extending only in the first turn.

  [[nodiscard]] WARPLOG_SHARED bool is_profiled() const { return tallies.rows() != 0; }
};

WARPLOG_SHARED void end_lap(const Loop& loop, Lap lap) {
  if (loop.is_profiled()) loop.control->laps.end(lap);
}

/// Since the steering ended, the index stages have run, if only to find nothing to do.
WARPLOG_SHARED Lap lap_before_pass(const Loop& loop) {
  return loop.control->indexes.tickets() > 0 ? Lap::Indexing : Lap::Steering;
}

WARPLOG_SHARED void heed_interrupt(const Loop& loop) {
  if (loop.signals->interrupted.get() != 0) loop.control->convergence.spoil(Status::Interrupted, 0);
}

WARPLOG_SHARED void heed_deadline(const Loop& loop) {
  if (loop.time_limit != 0 && nanoseconds_now() > loop.control->deadline)
    loop.control->convergence.stop(Status::Yielded);
}

/// Where a probe, a distinct or an emit looks its key up.
WARPLOG_SHARED const Table& table_of(const Loop& loop, const Step& step) {
  if (step.kind == StepKind::Distinct) return loop.duplicate_filters[step.target];
  return step.in_index ? loop.indexes[step.target].keys : loop.relations[step.target].set;
}

struct RowSpan {
  u64 begin;
  u64 end;
};

/// Whether the delta of a multiply's bit rows has as many rows as its `constant`.
WARPLOG_SHARED bool has_dense_delta(const Loop& loop, const Step& multiply) {
  const RelationCursor& cursor = loop.relations[loop.indexes[(&multiply)[1].target].relation].cursor;
  return cursor.end - cursor.delta_begin >= static_cast<u64>(multiply.constant);
}

WARPLOG_SHARED u64 count_tiles(const Loop& loop, const Step& multiply) {
  const RelationCursor& runs = loop.relations[loop.indexes[multiply.target].relation].cursor;
  const bool has_new_runs = multiply.version == Version::Delta && runs.delta_begin < runs.end;
  if (!has_new_runs && !has_dense_delta(loop, multiply)) return 0;
  return loop.indexes[(&multiply)[1].target].bits.tiles() * loop.indexes[(&multiply)[2].target].bits.keys();
}

WARPLOG_SHARED RowSpan scanned_rows(const Loop& loop, const Step& scan) {
  RowSpan rows{0, 1};
  if (scan.kind == StepKind::Multiply) {
    rows.end = count_tiles(loop, scan);
  } else if (scan.target != kNoRelation) {
    const RelationCursor& cursor = loop.relations[scan.target].cursor;
    if (scan.version == Version::Unanswered) return {cursor.answered, cursor.tail};
    rows = {scan.version == Version::Delta ? cursor.delta_begin : 0, cursor.end};
  }
  const Control& control = *loop.control;
  if (control.parts == 1) return rows;
  const u64 size = rows.end - rows.begin;
  const auto start_of = [&](u64 part) { return rows.begin + quotient(size * part, control.parts, false); };
  return {start_of(control.part), start_of(control.part + 1)};
}

/// What a plan has cost so far, in batches. A turn takes as long as a batch for every eighth worker, however thin it
/// is.
WARPLOG_SHARED u64 effort_of(const Loop& loop, const Control& control) {
  return control.batches + u64{control.turns} * (loop.workers / 8);
}

WARPLOG_SHARED u64 least_grain(const Loop& loop) { return loop.frame.lanes / 4; }

/// A product's workers must stay close together, or their tiles would not fit a cache.
WARPLOG_SHARED u64 grain_of(const Loop& loop, const Step& scan, u64 grain) {
  return scan.kind == StepKind::Multiply ? 2 * least_grain(loop) : grain;
}

/// The rows of each ticket for extending an index.
WARPLOG_SHARED u64 index_grain(const Loop& loop) { return u64{2} * loop.frame.lanes; }

}  // namespace warplog::relational
