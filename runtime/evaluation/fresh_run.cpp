#include "runtime/evaluation/fresh_run.hpp"

#include <utility>

#include "runtime/evaluation/demand.hpp"
#include "runtime/evaluation/results.hpp"
#include "runtime/evaluation/scheduler.hpp"

namespace warplog::runtime {
namespace {

/// What is read after the run: the outputs in all their forms, and the given facts for another run.
std::vector<bool> read_after_run(const planner::Schedule& schedule, const std::set<RelationId>& outputs) {
  std::vector<bool> lasts(schedule.schema.size());
  for (RelationId id = 0; id < lasts.size(); ++id) lasts[id] = schedule.schema.is_given(id) || outputs.contains(id);
  for (const RelationId output : outputs) {
    if (schedule.pair_counts.contains(output)) lasts[schedule.pair_counts.at(output)] = true;
    if (!schedule.views.contains(output)) continue;
    for (const RelationId id : planner::dependencies_of(schedule.views.at(output), schedule.schema).all())
      lasts[id] = true;
  }
  return lasts;
}

}  // namespace

void run_afresh(Executor& executor, const planner::Schedule& schedule,
                const std::optional<std::set<RelationId>>& outputs) {
  Scratch scratch(executor);
  Demand demand(schedule, executor, scratch);
  const auto derive = [&](Scheduler::Wave wave) {
    executor.observer.note_strata(wave.size(), schedule.strata.size());
    std::vector<StratumReport> reports(wave.size());
    demand.derive(wave, reports);
    for (std::size_t at = 0; at < wave.size(); ++at) publish(executor, schedule, *wave[at], std::move(reports[at]));
    for (const planner::Stratum* stratum : wave) settle_memos(executor.catalog, *stratum);
    return executor.ok();
  };
  std::function<void(RelationId)> release;
  if (outputs) {
    release = [&executor, lasts = read_after_run(schedule, *outputs)](RelationId id) {
      const ActivityScope scope = executor.observer.spend_on(Activity::Growing);
      if (Profiler* const profiler = executor.observer.profiler()) profiler->note_relation(id, executor.catalog);
      lasts[id] ? executor.catalog.drop_lookups(id) : executor.catalog.drop(id);
    };
  }
  Scheduler(schedule.strata, schedule.schema).run(derive, release);
}

}  // namespace warplog::runtime
