// The step between passes: the one place that moves rows from new to delta to old, and that decides whether to go on.
//
// It runs alone, on a crew: `each(n, f)` spreads f(0) … f(n - 1) over the members, and `alone(f)` gives f to one.
// Both begin and end with all members in step.
#pragma once

#include "relational/loop.hpp"

namespace warplog::relational {

template <class Crew>
WARPLOG_SHARED void schedule_indexes(Crew crew, const Loop& loop) {
  Control& control = *loop.control;
  crew.alone([&] { control.indexes = {}; });
  crew.each(loop.indexes.rows(), [&](u32 number) {
    const IndexView& index = loop.indexes[number];
    const u64 missing = loop.relations[index.relation].cursor.end - index.cursor.rows;
    if (missing > 0) control.indexes.append(loop.index_agenda, number, divide_up(missing, index_grain(loop)));
  });
}

/// Enough tickets to keep every worker busy, and few enough that handing them out costs little.
WARPLOG_SHARED u64 choose_grain(const Loop& loop, u64 rows) {
  const u64 lanes = loop.frame.lanes;
  const u64 share = rows / (u64{2} * loop.workers);
  return share < lanes ? greater(share, lanes / 4) : lesser<u64>(share / lanes, 16) * lanes;
}

template <class Crew>
WARPLOG_SHARED void begin_round(Crew crew, const Loop& loop) {
  Control& control = *loop.control;
  const auto rows_of = [&](u32 rule) {
    const RowSpan rows = scanned_rows(loop, loop.code.steps[loop.code.rules[rule]]);
    return rows.end - rows.begin;
  };
  crew.alone([&] {
    control.pass = {};
    control.scanned_rows = control.tickets_taken = control.shared_tasks = control.shared_snapshots = 0;
  });
  crew.each(loop.code.rule_count, [&](u32 rule) {
    if (const u64 rows = rows_of(rule)) atomic::add(control.scanned_rows, rows);
  });
  const u64 grain = choose_grain(loop, control.scanned_rows);
  crew.each(loop.code.rule_count, [&](u32 rule) {
    if (const u64 rows = rows_of(rule)) control.pass.rules.append(loop.rule_agenda, rule, divide_up(rows, grain));
  });
  crew.alone([&] {
    control.pass.grain = grain;
    control.pass.tickets = control.pass.rules.tickets();
    control.round_begun = true;
    if (loop.repetition != Repetition::Seed && control.convergence.out_of_rounds())
      control.convergence.stop(Status::IterationLimit);
  });
}

/// Readies a turn of the loop, at the start of a launch or of a round. Returns whether to take it.
template <class Crew>
WARPLOG_SHARED bool prepare(Crew crew, const Loop& loop) {
  if (!loop.control->round_begun) begin_round(crew, loop);
  schedule_indexes(crew, loop);
  return !loop.control->convergence.stopping();
}

template <class Crew>
WARPLOG_SHARED void settle_indexes(Crew crew, const Loop& loop) {
  crew.each(loop.control->indexes.assignments(), [&](u32 position) {
    IndexView& index = loop.indexes[loop.index_agenda[position].subject];
    index.cursor.counted = loop.relations[index.relation].cursor.end;
    if (index.cursor.keys_full != 0 || index.cursor.entries_full != 0) return;
    index.cursor.rows = index.cursor.counted;
    index.cursor.touched = 0;
  });
}

/// Accounts for the tickets that were run and, once all have been, turns to the backlog.
WARPLOG_SHARED void settle_pass(const Loop& loop) {
  Control& control = *loop.control;
  Pass& pass = control.pass;
  control.indexes = {};
  control.changed = 0;
  if (control.stalled != 0) return;
  pass.next_ticket += loop.workers + control.tickets_taken;
  control.tickets_taken = 0;
  if (pass.next_ticket < pass.tickets) return;
  pass.tickets = control.shared_tasks;
  pass.next_ticket = control.shared_tasks = control.shared_snapshots = 0;
  ++pass.number;
}

template <class Crew>
WARPLOG_SHARED void end_round(Crew crew, const Loop& loop) {
  Control& control = *loop.control;
  crew.each(loop.relations.rows(), [&](u32 number) {
    RelationCursor& cursor = loop.relations[number].cursor;
    cursor.delta_begin = cursor.end;
    cursor.end = cursor.tail;
    if (cursor.delta_begin < cursor.end) atomic::store(control.changed, 1U);
  });
  crew.alone([&] {
    control.round_begun = false;
    control.convergence.end_round(control.changed != 0, loop.repetition != Repetition::Seed);
    if (control.changed == 0 || loop.repetition != Repetition::Fixpoint) control.convergence.stop(Status::Converged);
  });
}

/// Ends a turn of the loop. Returns whether to take another. An interrupted round does not advance.
template <class Crew>
WARPLOG_SHARED bool advance(Crew crew, const Loop& loop) {
  Control& control = *loop.control;
  settle_indexes(crew, loop);
  crew.alone([&] { settle_pass(loop); });
  if (control.convergence.stopping()) return false;
  if (control.pass.tickets > 0) return true;
  end_round(crew, loop);
  return !control.convergence.stopping() && prepare(crew, loop);
}

}  // namespace warplog::relational
