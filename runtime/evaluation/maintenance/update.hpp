#pragma once

#include <map>
#include <memory>
#include <vector>

#include "planner/schedule.hpp"
#include "runtime/evaluation/execution/executor.hpp"
#include "runtime/evaluation/maintenance/run_changes.hpp"

namespace warplog::runtime {

/// What has happened since the last run, beyond what the catalog shows: the given facts after each list's settled rows
/// are new, and a relation whose rules cannot be resumed is not settled.
struct Edits {
  std::map<RelationId, std::unique_ptr<FactList>> withdrawn;  ///< For some of the program's relations.
  std::vector<frontend::Position> new_rules;
};

/// Brings each stratum up to date: it is skipped, resumed from its rows, or computed afresh. If the run does not
/// converge, the executor's evaluation says why, and the catalog must be cleared.
RunChanges run_update(Executor& executor, const planner::Schedule& schedule, Edits edits);

}  // namespace warplog::runtime
