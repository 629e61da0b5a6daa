#pragma once

#include <functional>
#include <optional>
#include <set>

#include "planner/schedule.hpp"
#include "runtime/evaluation/demand.hpp"
#include "runtime/evaluation/scheduler.hpp"

namespace warplog::runtime {

/// What is wanted of a run.
struct Outputs {
  std::set<RelationId> written;
  std::set<RelationId> counted;
};

/// Derives every stratum from the given facts. If it does not converge, the executor's evaluation says why.
class FreshRun {
 public:
  using Deriver = std::function<void(Scheduler::Wave, std::span<StratumReport>)>;
  /// Hears that no later wave reads a relation, and whether it is needed after the run.
  using Releaser = std::function<void(RelationId, bool lasts)>;

  /// If there are `outputs`, what they do not need is freed after its last reader.
  FreshRun(Executor& executor, const planner::Schedule& schedule, std::optional<Outputs> outputs);

  void run() {
    run([&](Scheduler::Wave wave, std::span<StratumReport> reports) { demand.derive(wave, reports); });
  }
  /// With another way to derive a wave.
  void run(const Deriver& derive, const Releaser& release = {});

  Executor& executor;
  const planner::Schedule& schedule;
  const std::optional<Outputs> outputs;
  Scratch scratch{executor};
  Demand demand{schedule, executor, scratch};
};

}  // namespace warplog::runtime
