#include "runtime/evaluation/fresh_run.hpp"

#include <utility>

#include "runtime/evaluation/results.hpp"

namespace warplog::runtime {
namespace {

/// What is read after the run: the written outputs in all their forms, what tells the size of an equivalence relation,
/// and the given facts for another run.
std::vector<bool> read_after_run(const planner::Schedule& schedule, const Outputs& outputs) {
  std::vector<bool> is_read(schedule.schema.size());
  for (RelationId id = 0; id < is_read.size(); ++id)
    is_read[id] = schedule.schema.is_given(id) || outputs.written.contains(id);
  for (const auto& [relation, count] : schedule.pair_counts)
    is_read[count] = outputs.written.contains(relation) || outputs.counted.contains(relation);
  for (const auto& [relation, view] : schedule.views)
    if (outputs.written.contains(relation))
      for (const RelationId id : planner::dependencies_of(view, schedule.schema).all()) is_read[id] = true;
  return is_read;
}

}  // namespace

FreshRun::FreshRun(Executor& executor, const planner::Schedule& schedule, std::optional<Outputs> outputs)
    : executor(executor), schedule(schedule), outputs(std::move(outputs)) {}

void FreshRun::run(const Deriver& derive, const Releaser& release) {
  const Scheduler scheduler(schedule.strata, schedule.schema);
  const auto take_wave = [&](Scheduler::Wave wave) {
    executor.observer.note_strata(wave.size(), schedule.strata.size());
    std::vector<StratumReport> reports(wave.size());
    derive(wave, reports);
    for (std::size_t at = 0; at < wave.size(); ++at) publish(executor, schedule, *wave[at], std::move(reports[at]));
    for (const planner::Stratum* stratum : wave) settle_memos(executor.catalog, *stratum);
    return executor.ok();
  };
  if (!outputs) return static_cast<void>(scheduler.run(take_wave));

  const std::vector<bool> is_read = read_after_run(schedule, *outputs);
  for (const planner::Stratum& stratum : schedule.strata)
    for (const RelationId id : stratum.relations)
      if (!is_read[id] && !scheduler.has_readers(id)) executor.only_counted.insert(id);
  scheduler.run(take_wave, [&](RelationId id) {
    const ActivityScope scope = executor.observer.spend_on(Activity::Growing);
    if (Profiler* const profiler = executor.observer.profiler()) profiler->note_relation(id, executor.catalog);
    const bool lasts = is_read[id] || outputs->counted.contains(id);
    if (release) release(id, lasts);
    lasts ? executor.catalog.drop_lookups(id) : executor.catalog.drop(id);
  });
}

}  // namespace warplog::runtime
