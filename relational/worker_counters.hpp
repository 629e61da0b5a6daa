#pragma once

#include "relational/loop.hpp"

namespace warplog::relational {

/// One worker's counts for a profile, which reach the loop's tallies when it turns to another step's tasks, or ends.
///
/// It stands in private memory, to leave the registers alone. Where the pointer to it is a constant null, all counting
/// compiles to nothing.
template <class Team>
class WorkerCounters {
 public:
  WARPLOG_SHARED void open(const Loop& loop, u32 worker) {
    Team team;
    team.alone([&] {
      tallies_ = loop.tallies.row(worker % static_cast<u32>(loop.tallies.rows()));
      step_ = kNoStep;
    });
    team.sync();
  }

  [[nodiscard]] WARPLOG_SHARED u32 step() const { return step_; }

  /// Time and new rows go to this step from now on.
  WARPLOG_SHARED void turn_to(u32 step) {
    close();
    Team team;
    team.stride(kNearSteps, [&](u32 at) { near_[at] = {}; });
    team.alone([&] {
      step_ = step;
      since_ = ticks_now();
    });
    team.sync();
  }

  WARPLOG_SHARED void close() {
    Team team;
    team.sync();
    if (step_ != kNoStep)
      team.stride(kNearSteps, [&](u32 at) {
        // A warp that was preempted may have come back under another clock.
        if (at == 0) near_[0].ticks = greater(ticks_now(), since_) - since_;
        add<&StepCounters::passed>(at);
        add<&StepCounters::sieved>(at);
        add<&StepCounters::new_rows>(at);
        add<&StepCounters::ticks>(at);
      });
    team.sync();
  }

  /// The step is the one that it has turned to, or a later one of that rule.
  template <u64 StepCounters::* Field = &StepCounters::passed>
  WARPLOG_SHARED void count(u32 step, u64 amount) {
    Team team;
    team.alone([&] {
      if (step - step_ < kNearSteps) {
        near_[step - step_].*Field += amount;
      } else if (amount != 0) {
        atomic::add(tallies_[step].*Field, amount);
      }
    });
  }

  WARPLOG_SHARED void count_new_rows(u32 rows) {
    Team team;
    team.alone([&] { near_[0].new_rows += rows; });
  }

 private:
  static constexpr u32 kNoStep = ~0U;
  static constexpr u32 kNearSteps = 6;

  template <u64 StepCounters::* Field>
  WARPLOG_SHARED void add(u32 at) {
    if (near_[at].*Field != 0) atomic::add(tallies_[step_ + at].*Field, near_[at].*Field);
  }

  // Shared memory cannot have initialisers.
  StepCounters near_[kNearSteps];
  StepCounters* tallies_;
  u64 since_;
  u32 step_;
};

}  // namespace warplog::relational
