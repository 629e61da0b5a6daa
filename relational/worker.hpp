// One team's part in a pass: it takes tickets, and joins depth first, a batch at a time.
//
// No estimate tells how much work hides behind a row. So a worker that is still busy when the tickets have run out
// cuts what it has left into tasks for the next pass. The same move lets a launch pause in the middle of a round.
#pragma once

#include "relational/chain_runner.hpp"
#include "relational/emit.hpp"
#include "relational/loop.hpp"
#include "relational/product.hpp"
#include "relational/steps.hpp"
#include "relational/worker_counters.hpp"

namespace warplog::relational {

template <class Team, KernelVariant Variant>
class Worker {
 public:
  /// `near` stands in for the frame's stage and queue, which are used the most. Only a profiled loop has counters.
  WARPLOG_SHARED Worker(const Loop& loop, Value* frame, Value* near, WorkerCounters<Team>* counters)
      : loop_(loop),
        queue_(reinterpret_cast<u64*>(near + loop.frame.queue_offset())),
        stack_(reinterpret_cast<Level*>(frame + loop.frame.stack_offset())),
        slots_(frame + loop.frame.slots_offset()),
        emitter_(loop, reinterpret_cast<Word*>(near), counters),
        counters_(counters) {}

  /// Every number below `loop.workers` must be run, or else have no ticket: the first needs no atomic operation.
  WARPLOG_SHARED void run(u32 number) {
    if (loop_.control->stalled != 0) return;
    const Pass& pass = loop_.control->pass;
    if (counters_ != nullptr) counters_->open(loop_, number);
    for (u64 ticket = pass.next_ticket + number; ticket < pass.tickets; ticket = next_ticket()) join(task_of(ticket));
    emitter_.flush(team_);
    if (counters_ != nullptr) counters_->close();
  }

 private:
  enum class Decision : u8 { GoOn, Share, Abandon };

  [[nodiscard]] WARPLOG_SHARED u64 first_open_ticket() const { return loop_.control->pass.next_ticket + loop_.workers; }

  [[nodiscard]] WARPLOG_SHARED u64 next_ticket() const {
    Control& control = *loop_.control;
    if (first_open_ticket() >= control.pass.tickets) return kAbsent;
    return team_.once([&] {
      if (control.convergence.stopping()) return kAbsent;
      const u64 taken = atomic::add(control.tickets_taken, u64{1});
      if (static_cast<u32>(taken + 1) % loop_.workers == 0) {
        heed_interrupt(loop_);
        heed_deadline(loop_);
      }
      return first_open_ticket() + taken;
    });
  }

  WARPLOG_SHARED Task task_of(u64 ticket) {
    const Pass& pass = loop_.control->pass;
    if (pass.number == 0) {
      const Assignment rule = pass.rules.owner(loop_.rule_agenda, ticket);
      const u32 scan = loop_.code.rules[rule.subject].first_step;
      const RowSpan rows = scanned_rows(loop_, loop_.code.steps[scan]);
      const u64 grain = grain_of(loop_, loop_.code.steps[scan], pass.grain);
      const u64 begin = rows.begin + (ticket - rule.first_ticket) * grain;
      return {scan, 0, begin, lesser(begin + grain, rows.end)};
    }
    const Backlog& backlog = loop_.backlogs[(pass.number + 1) % 2];
    const Task task = backlog.tasks[ticket];
    copy_levels(slots_, backlog.snapshots.row(task.snapshot), task.step);
    return task;
  }

  /// Copies the slots on which the matches of a level depend.
  WARPLOG_SHARED void copy_levels(Value* to, const Value* from, u32 step_number) const {
    const Step& step = loop_.code.steps[step_number];
    if (step.kind == StepKind::Scan || step.kind == StepKind::Multiply) return;
    team_.sync();
    team_.stride((step.result + 2) * Team::kLanes, [&](u32 at) { to[at] = from[at]; });
  }

  WARPLOG_SHARED void join(const Task& task) {
    if (counters_ != nullptr && counters_->step() != task.step) {
      // Rows count as they leave the stage, so it must not mix two rules'.
      emitter_.flush(team_);
      counters_->turn_to(task.step);
    }
    u32 batches = 0;
    u32 counted = 0;
    u32 depth = 0;
    enter(0, {task.begin, task.end, task.begin, task.step, 0});
    for (;;) {
      const Level& level = stack_[depth];
      if (level.position >= level.limit) {
        if (depth-- == 0) break;
        continue;
      }
      if (const bool alarmed = emitter_.take_alarm(); alarmed || batches - counted >= loop_.slice) {
        if (alarmed) team_.alone([&] { atomic::store(loop_.control->feeding_step, level.step); });
        const Decision decision = look_up(batches, counted);
        counted = batches;
        if (decision == Decision::Abandon || (decision == Decision::Share && share(depth, batches))) break;
      }

      const u32 chain = loop_.chain_of_step == nullptr ? 0 : loop_.chain_of_step[level.step];
      if (Variant == KernelVariant::Chains || chain != 0) {
        ChainRunner<Team> runner(loop_, loop_.chains[chain - 1], slots_, queue_, emitter_, counters_, batches,
                                 loop_.slice - (batches - counted));
        depth += runner.run(stack_ + depth);
        batches = runner.batches();
      } else if constexpr (Variant != KernelVariant::Chains) {
        const bool multiplies =
            Variant == KernelVariant::Full && loop_.code.steps[level.step].kind == StepKind::Multiply;
        multiplies ? multiply(batches) : interpret(depth, batches);
      }
    }
    team_.alone([&] { charge(batches - counted); });
  }

  WARPLOG_SHARED void multiply(u32& batches) {
    emitter_.flush(team_);
    Level level = stack_[0];
    const auto progress = ProductRunner<Team>::run(loop_, level.step, {level.position, level.limit}, slots_,
                                                   emitter_.stage_memory(), counters_);
    level.position = progress.position;
    batches += progress.work;
    if (progress.is_alarmed) emitter_.raise_alarm();
    enter(0, level);
  }

  /// Takes a batch from the innermost level as far as it goes, which may open another.
  WARPLOG_SHARED void interpret(u32& depth, u32& batches) {
    Batch<Team, Variant == KernelVariant::Basic> batch(loop_, slots_, emitter_);
    const Level& level = stack_[depth];
    u32 number = level.step;
    const RowSpan open = batch.skip(loop_.code.steps[number], {level.position, level.limit});
    const u64 next =
        open.begin == open.end ? open.end : batch.fill(loop_.code.steps[number], open.begin, open.end, batches);
    if (counters_ != nullptr) {
      counters_->count(number, next - open.begin);
      if (loop_.code.steps[number].sieve != 0)
        counters_->template count<&StepCounters::sieved>(number, next - open.begin - batch.size());
    }
    team_.sync();
    team_.alone([&] { stack_[depth].position = next; });
    team_.sync();
    if (batch.is_empty()) return;

    const Step* step = loop_.code.steps + ++number;
    for (; !opens_level(step->kind) && !ends_rule(step->kind) && batch.narrow(*step); ++step, ++number)
      if (counters_ != nullptr && step->kind != StepKind::Constant) counters_->count(number, batch.size());
    if (ends_rule(step->kind)) {
      batch.finish(*step);
    } else if (opens_level(step->kind)) {
      if (const u64 matches = batch.measure(*step)) enter(++depth, {0, matches, 0, number, batches});
    }
  }

  WARPLOG_SHARED void enter(u32 depth, const Level& level) const {
    team_.sync();
    team_.alone([&] { stack_[depth] = level; });
    team_.sync();
  }

  WARPLOG_SHARED void charge(u32 batches) const {
    if (loop_.batch_budget == kNoBudget) return;
    const u64 total = atomic::add(loop_.control->batches, u64{batches}) + batches;
    if (total > loop_.batch_budget) loop_.control->convergence.stop(Status::OverBudget, 0, total);
  }

  [[nodiscard]] WARPLOG_SHARED Decision look_up(u32 batches, u32 counted) const {
    return static_cast<Decision>(team_.once([&] {
      Control& control = *loop_.control;
      charge(batches - counted);
      // A GPU's reads of the flag queue up at about a microsecond each, so the more workers, the rarer each one's.
      if (const u32 period = 16 * loop_.workers; batches / period != counted / period) heed_interrupt(loop_);
      heed_deadline(loop_);
      if (control.convergence.stopping()) return control.convergence.spoiled() ? Decision::Abandon : Decision::Share;
      const bool others_idle = first_open_ticket() + atomic::load(control.tickets_taken) >= control.pass.tickets;
      return others_idle && loop_.workers > 1 ? Decision::Share : Decision::GoOn;
    }));
  }

  /// The matches for each task cut from a level: about half a slice of work, judging by those already done.
  [[nodiscard]] WARPLOG_SHARED u64 task_size(const Level& level, u32 batches, u64 most_tasks) const {
    const u64 done = level.position == level.first ? Team::kLanes : level.position - level.first;
    const u64 size = done * loop_.slice / (2 * greater<u64>(batches - level.entered_at, 1));
    return greater(greater<u64>(size, 1), divide_up(level.limit - level.position, most_tasks));
  }

  /// Leaves the rest of every level in the backlog. Returns false if there is no room for it.
  WARPLOG_SHARED bool share(u32 depth, u32 batches) const {
    Control& control = *loop_.control;
    const Backlog& backlog = loop_.backlogs[control.pass.number % 2];
    const u64 snapshot = team_.once([&] { return atomic::add(control.shared_snapshots, u64{1}); });
    if (snapshot >= backlog.snapshots.rows()) return false;
    copy_levels(backlog.snapshots.row(snapshot), slots_, stack_[depth].step);

    // Each worker keeps to its part of the backlog, or to more when few have anything to share.
    const u64 sharers = lesser<u64>(loop_.workers, control.pass.tickets);
    const u64 most_tasks = lesser(kTasksPerWorker * loop_.workers / sharers / (depth + 1), u64{4} * loop_.workers);
    if (most_tasks == 0) return false;
    for (u32 at = 0; at <= depth; ++at) {
      const Level level = stack_[at];
      const u64 size = task_size(level, batches, most_tasks);
      const u64 count = divide_up(level.limit - level.position, size);
      if (count == 0) continue;
      const u64 first = team_.once([&] { return atomic::add(control.shared_tasks, count); });
      team_.stride(static_cast<u32>(count), [&](u32 part) {
        const u64 begin = level.position + part * size;
        backlog.tasks[first + part] = {level.step, static_cast<u32>(snapshot), begin,
                                       lesser(begin + size, level.limit)};
      });
    }
    return true;
  }

  const Loop& loop_;
  u64* queue_;
  Level* stack_;
  Value* slots_;
  Emitter<Team> emitter_;
  WorkerCounters<Team>* counters_;
  Team team_;
};

}  // namespace warplog::relational
