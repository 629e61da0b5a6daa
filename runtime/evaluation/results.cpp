#include "runtime/evaluation/results.hpp"

#include <algorithm>
#include <utility>

namespace warplog::runtime {

void publish(Executor& executor, const planner::Schedule& schedule, const planner::Stratum& stratum,
             StratumReport report) {
  for (const RelationId id : stratum.relations) executor.catalog.settle(id, report.time);
  if (stratum.has_own_rules && (executor.ok() || report.has_begun)) {
    report.relations = stratum.declared;
    report.number = stratum.number;
    std::vector<StratumReport>& reports = executor.evaluation.strata;
    reports.insert(std::ranges::upper_bound(reports, report.number, {}, &StratumReport::number), std::move(report));
  }
  for (const RelationId id : stratum.declared) {
    const auto view = schedule.views.find(id);
    if (view == schedule.views.end() || !executor.ok()) continue;
    executor.catalog.drop(view->second.relations.front());
    if (!executor.observer.is_watched(id)) continue;
    const RelationId rows = list_view(executor, schedule, id);
    if (executor.ok()) executor.tell_rows(id, 0, rows, 0);
  }
}

void settle_memos(Catalog& catalog, const planner::Stratum& stratum) {
  stratum.for_each_rule([&](const planner::Rule& rule) {
    for (const planner::Request& request : rule.requests) catalog.settle_memo(request.memo);
  });
}

RelationId list_view(Executor& executor, const planner::Schedule& schedule, RelationId relation) {
  const auto view = schedule.views.find(relation);
  if (view == schedule.views.end()) return relation;
  const RelationId rows = view->second.relations.front();
  if (executor.catalog.cost_if_settled(rows)) return rows;
  executor.catalog.drop(rows);
  StratumReport report;
  if (executor.derive(view->second, report)) executor.catalog.settle(rows, Seconds{});
  return rows;
}

}  // namespace warplog::runtime
