#pragma once

#include "relational/chain_runner.hpp"
#include "relational/emit.hpp"
#include "relational/loop.hpp"

namespace warplog::relational {

/// One worker's counts for a profile. Without `MayCount` it compiles to nothing, and so does the counting that feeds
/// it.
template <class Team, bool MayCount>
class Ledger {
 public:
  WARPLOG_SHARED void open(const Loop& loop, u32 worker) {
    if (MayCount && loop.is_profiled()) tallies_ = loop.tallies.row(worker % static_cast<u32>(loop.tallies.rows()));
  }

  [[nodiscard]] WARPLOG_SHARED bool is_open() const { return MayCount && tallies_ != nullptr; }

  /// Time and new rows go to this step from now on. The stage is emptied first, as it must not mix two rules' rows.
  WARPLOG_SHARED void turn_to(u32 step, Emitter<Team>& emitter) {
    if (!is_open() || step == step_) return;
    Team team;
    emitter.flush(team);
    close(emitter);
    step_ = step;
    since_ = nanoseconds_now();
  }

  WARPLOG_SHARED void close(Emitter<Team>& emitter) {
    if (!is_open() || step_ == kNoStep) return;
    add(tallies_[step_].new_rows, emitter.take_new_rows());
    add(tallies_[step_].nanoseconds, nanoseconds_now() - since_);
  }

  // The rest needs an open ledger.

  WARPLOG_SHARED void count_passed(u32 step, u64 bindings) const { add(tallies_[step].passed, bindings); }
  WARPLOG_SHARED void count_sieved(u32 step, u64 matches) const { add(tallies_[step].sieved, matches); }

  WARPLOG_SHARED void count_chain(const Chain& chain, ChainCounts counts) const {
    count_passed(chain.last.step, counts.last_matches);
    count_passed(chain.first.step, counts.first_matches);
    if (chain.first.sink != Sink::None) count_passed(chain.first.step + 1, counts.unseen);
  }

 private:
  static constexpr u32 kNoStep = ~0U;

  WARPLOG_SHARED static void add(u64& total, u64 amount) {
    Team team;
    team.alone([&] {
      if (amount != 0) atomic::add(total, amount);
    });
  }

  Tally* tallies_ = nullptr;
  u32 step_ = kNoStep;
  u64 since_ = 0;
};

}  // namespace warplog::relational
