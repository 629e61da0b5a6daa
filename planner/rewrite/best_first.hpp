// Where a recursion only passes a value on, and subsumption keeps each key's best, a key gets the best of the seeds
// that reach it, in whichever order they start. If all start together, a key may improve once for each step of a long
// path. So the best few start first, in stages, and a seed whose key a stage has reached is dropped.
#pragma once

#include "planner/schedule_builder.hpp"

namespace warplog::planner {

/// Adds the stages, and rules that copy them to `stratum`, unless the relation is not of that kind. `champion` stands
/// for its subsumption.
bool add_best_first(RelationId id, const Rule& champion, Stratum& stratum, ScheduleBuilder& builder);

}  // namespace warplog::planner
