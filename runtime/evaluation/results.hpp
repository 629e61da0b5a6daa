#pragma once

#include "planner/schedule.hpp"
#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// For a stratum of the schedule that has been derived or updated: adds its report to the evaluation, settles its
/// relations at the report's cost, and drops the views of their old rows.
void publish(Executor& executor, const planner::Schedule& schedule, const planner::Stratum& stratum,
             StratumReport report);

/// Lists the rows of a relation that is kept in another form, unless that has been done, and returns where they are.
RelationId list_view(Executor& executor, const planner::Schedule& schedule, RelationId relation);

/// For a stratum that has been derived afresh. The memos of aggregates within aggregates are not followed.
void settle_memos(Catalog& catalog, const planner::Stratum& stratum);

}  // namespace warplog::runtime
