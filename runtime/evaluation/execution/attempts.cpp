#include "runtime/evaluation/execution/attempts.hpp"

#include <algorithm>
#include <utility>

#include "planner/dependencies.hpp"

namespace warplog::runtime {

bool fits_device(Executor& executor, std::span<const planner::Stratum* const> strata, std::span<StratumReport> reports,
                 u64 most_rows) {
  const u64 next_number = executor.host.next_number;
  try {
    executor.derive_in_memory(strata, reports, most_rows);
  } catch (const relational::OutOfMemory& shortage) {
    executor.fail_by_memory(shortage);
  }
  if (!std::exchange(executor.evaluation.is_device_full, false)) return true;
  executor.fail(Status::Converged, "");
  // No two strata of a wave use autoinc.
  for (std::size_t at = 0; at < strata.size(); ++at)
    if (!reports[at].has_finished && planner::dependencies_of(*strata[at], executor.catalog.schema()).uses_autoinc)
      executor.host.next_number = next_number;
  executor.use(*executor.catalog.device());
  executor.catalog.recover();
  return false;
}

void derive_on_host(Executor& executor, const planner::Stratum& stratum, StratumReport& report) {
  Catalog& catalog = executor.catalog;
  const std::string& name = catalog.schema()[stratum.relations.front()].name;
  std::vector<std::string>& moved = executor.evaluation.moved_to_host;
  if (std::ranges::count(moved, name) == 0) moved.push_back(name);
  executor.use(*catalog.host());
  const planner::Stratum* const only = &stratum;
  if (executor.options.describe_plans) report.plan += "  on the CPU, as it outgrew the device\n";
  executor.derive_in_memory({&only, 1}, {&report, 1});
}

u64 rows_so_far(const Catalog& catalog, const planner::Stratum& stratum) {
  u64 rows = 0;
  for (const RelationId id : stratum.relations) rows += catalog.has_storage(id) ? catalog.peek(id).rows_so_far() : 0;
  return rows;
}

void expose_rows(Catalog& catalog, const planner::Stratum& stratum) {
  for (const RelationId id : stratum.relations) {
    if (!catalog.has_storage(id)) continue;
    std::unique_ptr<StoredRelation> relation = catalog.release(id);
    relation->drop_set();
    // Rows may have been lost.
    relation->truncate(std::min(relation->rows_so_far(), relation->view().log.words.rows()));
    catalog.adopt(id, std::move(relation));
  }
}

void discard(Executor& executor, const planner::Stratum& stratum, StratumReport& report) {
  for (const RelationId id : stratum.relations) executor.catalog.drop(id);
  for (const RelationId id : planner::direct_dependencies_of(stratum, executor.catalog.schema()).memos)
    executor.catalog.drop(id);
  executor.evaluation.rounds -= std::exchange(report.rounds, 0);
}

}  // namespace warplog::runtime
