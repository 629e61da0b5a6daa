// Lets a binding leave its runs once it has a match.
//
// A track gives each binding a cell in slot `found`, and the steps up to its found know the binding by slot `tracked`.
// A positive cell is how many more batches of the binding's matches may wait for answers. At zero the rest of them are
// left to the next pass, which the unanswered requests will bring about. A negative cell has found its match.
#pragma once

#include "relational/loop.hpp"

namespace warplog::relational {

template <class Team>
class FirstMatch {
 public:
  WARPLOG_SHARED FirstMatch(const Step& step, Value* slots)
      : step_(step), slots_(slots), cells_(slots + u64{step.found} * Team::kLanes) {}

  WARPLOG_SHARED void track(Team& team, const Control& control) const {
    // Each of the test's calls takes a pass, and then it may ask for four times as many matches.
    const u64 passes = control.only_askers ? control.asking_passes : 0;
    const u64 doublings = step_.constant == 0 ? 0 : lesser<u64>(2 * (passes / static_cast<u64>(step_.constant)), 60);
    team.each([&, result = slots_ + u64{step_.result} * Team::kLanes](u32 lane) {
      result[lane] = lane;
      cells_[lane] = Value{2} << doublings;
    });
  }

  [[nodiscard]] WARPLOG_SHARED bool is_open(u32 lane) const { return cell(lane) > 0; }

  /// For the lanes whose requests have no answers yet.
  WARPLOG_SHARED void postpone(Team& waiting) const {
    Local<Team, Value> before;
    waiting.sync();
    waiting.each([&](u32 lane) { before[lane] = cell(lane); });
    waiting.sync();
    waiting.each([&](u32 lane) {
      if (before[lane] > 0) cell(lane) = before[lane] - 1;
    });
  }

  /// Leaves one match of each binding, unless it matters which.
  WARPLOG_SHARED void find(Team& team) const {
    const auto mark = [](u32 lane) { return -1 - static_cast<Value>(lane); };
    team.sync();
    team.keep([&](u32 lane) { return step_.is_in_order || cell(lane) >= 0; });
    team.sync();
    team.each([&](u32 lane) { cell(lane) = mark(lane); });
    team.sync();
    team.keep([&](u32 lane) { return step_.is_in_order || cell(lane) == mark(lane); });
  }

 private:
  [[nodiscard]] WARPLOG_SHARED Value& cell(u32 lane) const {
    return cells_[slots_[u64{step_.tracked} * Team::kLanes + lane]];
  }

  const Step& step_;
  Value* slots_;
  Value* cells_;
};

}  // namespace warplog::relational
