// The step between passes: the one place that moves rows from new to delta to old, and that decides whether to go on.
//
// It runs alone, on a group: `each(n, f)` spreads f(0) … f(n - 1) over the members, and `alone(f)` gives f to one.
// Both begin and end with all members in step. One member's `wake_host()` has the mailbox served, unless the host
// watches it anyway.
#pragma once

#include "relational/requests.hpp"

namespace warplog::relational {

/// Extending any index takes three stages, so a turn whose rules read none that is behind leaves them all to a later
/// one.
template <class Group>
WARPLOG_SHARED void schedule_indexes(Group group, const Loop& loop) {
  Control& control = *loop.control;
  group.each(loop.indexes.rows(), [&](u32 number) {
    const IndexView& index = loop.indexes[number];
    const u64 missing = loop.relations[index.relation].cursor.end - index.cursor.rows;
    if (missing == 0 || index.ordering != nullptr) return;
    control.indexes.append(loop.index_agenda, number, divide_up(missing, index_grain(loop)));
    // One that waited for room has counted its rows, and must take them before more come.
    const bool is_halfway = index.cursor.counted > index.cursor.rows;
    if (is_halfway || ((control.read_indexes | loop.prompt_indexes) & index_bit(number)) != 0)
      atomic::store(control.needs_indexes, 1U);
  });
  if (control.needs_indexes == 0 && control.indexes.packed != 0) group.alone([&] { control.indexes = {}; });
}

/// Every search reads all of an ordered index's tail, so the host sorts one that is long, or that many rows will
/// search.
template <class Group>
WARPLOG_SHARED void check_tails(Group group, const Loop& loop) {
  constexpr u64 kWorthOfLaunch = 1 << 16;
  Control& control = *loop.control;
  group.each(loop.indexes.rows(), [&](u32 number) {
    IndexView& index = loop.indexes[number];
    if (index.ordering == nullptr) return;
    const u64 tail = loop.relations[index.relation].cursor.end - index.cursor.rows;
    if (tail <= index.key_capacity && (tail <= loop.frame.lanes / 8 || tail * control.scanned_rows <= kWorthOfLaunch))
      return;
    index.cursor.keys_full = 1;
    control.convergence.stop(Status::IndexFull, number);
  });
}

/// Enough tickets to keep every worker busy, and few enough that handing them out costs little.
WARPLOG_SHARED u64 choose_grain(const Loop& loop, u64 rows) {
  const u64 lanes = loop.frame.lanes;
  const u64 share = rows / (u64{2} * loop.workers);
  return share < lanes ? greater(share, least_grain(loop)) : lesser<u64>(share / lanes, 16) * lanes;
}

template <class Group>
WARPLOG_SHARED void begin_phase(Group group, const Loop& loop) {
  Control& control = *loop.control;
  const auto rows_of = [&](u32 number) -> u64 {
    const RuleEntry rule = loop.code.rules[number];
    const bool is_due = rule.phase == control.phase && rule.tier == control.tier && (rule.asks || !control.only_askers);
    if (rule.folds != control.folding || !(rule.folds || is_due) || rule.is_done_by_index) return 0;
    if (rule.late_delta != kNoRelation &&
        loop.relations[rule.late_delta].cursor.delta_begin == loop.relations[rule.late_delta].cursor.end)
      return 0;
    if (rule.product != kNoProduct && has_dense_delta(loop, loop.code.steps[rule.product])) return 0;
    const RowSpan rows = scanned_rows(loop, loop.code.steps[rule.first_step]);
    return rows.end - rows.begin;
  };
  const auto list_rules = [&](u64 grain) {
    group.alone([&] {
      control.pass = {};
      control.scanned_rows = control.tickets_taken = control.shared_tasks = control.shared_snapshots = 0;
      control.read_indexes = 0;
    });
    group.each(loop.code.rule_count, [&](u32 number) {
      const u64 rows = rows_of(number);
      if (rows == 0) return;
      const RuleEntry& rule = loop.code.rules[number];
      atomic::add(control.scanned_rows, rows);
      atomic::set_bits(control.read_indexes, rule.indexes);
      control.pass.rules.append(loop.rule_agenda, number,
                                divide_up(rows, grain_of(loop, loop.code.steps[rule.first_step], grain)));
    });
  };
  // Most turns are thin, and have the least grain.
  list_rules(least_grain(loop));
  const u64 grain = choose_grain(loop, control.scanned_rows);
  if (grain != least_grain(loop)) list_rules(grain);
  group.alone([&] {
    control.pass.grain = grain;
    control.pass.tickets = control.pass.rules.tickets();
    control.phase_begun = true;
  });
}

/// A size limit ends the stratum as a fixpoint would.
template <class Group>
WARPLOG_SHARED void check_limits(Group group, const Loop& loop) {
  Control& control = *loop.control;
  if (loop.has_size_limits)
    group.each(loop.relations.rows(), [&](u32 number) {
      const RelationView& relation = loop.relations[number];
      if (relation.cursor.end - relation.cursor.dead >= relation.size_limit) atomic::store(control.size_reached, 1U);
    });
  if (control.size_reached == 0 && !control.convergence.out_of_rounds()) return;
  group.alone([&] {
    if (control.size_reached != 0) control.convergence.stop(Status::Converged);
    if (control.convergence.out_of_rounds()) control.convergence.stop(Status::IterationLimit);
  });
}

/// Readies a turn of the loop, at the start of a launch or of a phase. Returns whether to take it.
template <class Group>
WARPLOG_SHARED bool prepare(Group group, const Loop& loop) {
  Control& control = *loop.control;
  if (loop.time_limit != 0 && control.deadline == 0)
    group.alone([&] { control.deadline = nanoseconds_now() + loop.time_limit; });
  if (!control.phase_begun) {
    if (control.phase == Phase::Derive && loop.repetition != Repetition::Seed) check_limits(group, loop);
    begin_phase(group, loop);
    if (loop.orderings_grow) check_tails(group, loop);
  }
  if (control.convergence.stopping()) return false;
  schedule_indexes(group, loop);
  return true;
}

template <class Group>
WARPLOG_SHARED void settle_indexes(Group group, const Loop& loop) {
  if (loop.control->indexes.packed == 0) return;
  group.each(loop.control->indexes.assignments(), [&](u32 position) {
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
  control.long_moves = control.needs_indexes = 0;
  if (control.stalled != 0) return;
  pass.next_ticket += loop.workers + control.tickets_taken;
  control.tickets_taken = 0;
  if (pass.next_ticket < pass.tickets) return;
  pass.tickets = control.shared_tasks;
  pass.next_ticket = control.shared_tasks = control.shared_snapshots = 0;
  ++pass.number;
}

template <class Group>
WARPLOG_SHARED void end_tier(Group group, const Loop& loop) {
  Control& control = *loop.control;
  group.each(loop.tier_ends.rows(), [&](u32 number) {
    RelationCursor& cursor = loop.relations[number].cursor;
    loop.tier_ends.row(number)[control.tier] = cursor.tail;
    if (loop.has_copies && control.tier == 0) cursor.end = cursor.tail;
  });
  group.alone([&] {
    ++control.tier;
    control.part = 0;
    control.phase_begun = control.only_askers = false;
    heed_deadline(loop);
  });
}

template <class Group>
WARPLOG_SHARED void move_deltas(Group group, const Loop& loop) {
  Control& control = *loop.control;
  group.each(loop.relations.rows(), [&](u32 number) {
    RelationCursor& cursor = loop.relations[number].cursor;
    // A store would cost a GPU the cached line.
    if (cursor.delta_begin == cursor.tail) return;
    cursor.delta_begin = cursor.end;
    cursor.end = cursor.tail;
    if (cursor.delta_begin == cursor.end || loop.relations[number].interns) return;
    atomic::store(control.changed, 1U);
    if (loop.relations[number].tombstones != nullptr) atomic::store(control.has_contenders, 1U);
    if (loop.reports_progress) atomic::add(control.derived_rows, cursor.end - cursor.delta_begin);
    if (loop.journal.rows() == 0) return;
    const u32 place = atomic::add(control.journal_size, 1U);
    loop.journal[place] = {number, control.rounds_moved, cursor.end};
    if (loop.relations[number].is_watched || place + loop.relations.rows() >= loop.journal.rows())
      atomic::store(control.wants_host, 1U);
  });
}

/// Makes a phase's deletions take effect. If some were champions of other keys, the delta contends for those again.
template <class Group>
WARPLOG_SHARED void commit_deletes(Group group, const Loop& loop) {
  Control& control = *loop.control;
  group.each(loop.relations.rows(), [&](u32 number) { loop.relations[number].cursor.commit_deletes(); });
  if (control.phase != Phase::Choose || control.killed == 0) return;
  group.each(loop.indexes.rows(), [&](u32 number) {
    IndexView& index = loop.indexes[number];
    if (!index.contest.has_other_keys) return;
    index.cursor.rows = loop.relations[index.relation].cursor.delta_begin;
    atomic::store(control.contest_open, 1U);
  });
}

WARPLOG_SHARED void choose_next_phase(const Loop& loop) {
  Control& control = *loop.control;
  if (control.phase == Phase::Derive) {
    control.convergence.end_round(control.changed != 0, loop.repetition != Repetition::Seed);
    ++control.rounds_moved;
  }
  if (loop.reports_progress) {
    loop.signals->rounds.set(control.convergence.receipt().rounds);
    loop.signals->rows.set(control.derived_rows);
  }
  u32 next = static_cast<u32>(control.phase) + (control.contest_open != 0 ? 0 : 1);
  if (control.phase == Phase::Derive && control.has_contenders == 0) ++next;
  control.phase_begun = control.only_askers = control.has_all_rows = false;
  control.contest_passes = control.contest_open != 0 ? control.contest_passes + 1 : 0;
  if (control.contest_passes > loop.most_contest_passes) control.convergence.stop(Status::Contended);
  control.parts = 1;
  control.part = control.tier = control.changed = control.has_contenders = control.killed = control.contest_open = 0;

  const bool changed = control.convergence.receipt().changed;
  if (changed && loop.code.phases >> next != 0) {
    while ((loop.code.phases >> next & 1) == 0) ++next;
    control.phase = static_cast<Phase>(next);
    return;
  }
  control.phase = Phase::Derive;
  if (!changed || loop.repetition != Repetition::Fixpoint) control.convergence.stop(Status::Converged);
  if (control.wants_host != 0) control.convergence.stop(Status::RoundEnded);
  control.wants_host = 0;
}

/// Ends a turn of the loop. Returns whether to take another. An interrupted phase does not advance.
template <class Group>
WARPLOG_SHARED bool advance(Group group, const Loop& loop) {
  Control& control = *loop.control;
  settle_indexes(group, loop);
  group.alone([&] {
    settle_pass(loop);
    if (++control.turns % 16 == 0) heed_interrupt(loop);
    if (control.pass.tickets > 0) heed_deadline(loop);
  });
  if (control.convergence.stopping()) return false;
  if (control.pass.tickets > 0) return true;
  if (control.unanswered != 0) {
    answer_requests(group, loop);
  } else if (control.part + 1 < control.parts) {
    group.alone([&] {
      ++control.part;
      control.phase_begun = control.only_askers = false;
      control.convergence.stop(Status::Yielded);
    });
  } else if (control.phase == Phase::Derive && control.tier < loop.tier_ends.columns()) {
    end_tier(group, loop);
  } else if (loop.exchanges_rows && control.phase == Phase::Derive && !control.has_all_rows) {
    group.alone([&] { control.convergence.stop(Status::NeedsRows); });
  } else {
    control.phase == Phase::Derive ? move_deltas(group, loop) : commit_deletes(group, loop);
    group.alone([&] {
      choose_next_phase(loop);
      if (effort_of(loop, control) > loop.batch_budget) control.convergence.stop(Status::OverBudget);
      heed_deadline(loop);
    });
  }
  return !control.convergence.stopping() && prepare(group, loop);
}

}  // namespace warplog::relational
