// Keeps a schedule's account of what is deferred, and of who may come to derive it.
#pragma once

#include "planner/schedule.hpp"

namespace warplog::planner {

/// For the strata from `begin` on.
void note_footprints(Schedule& schedule, std::size_t begin);
/// Takes the strata from `begin` on out of the run.
void defer_strata(Schedule& schedule, Deferred deferred, std::size_t begin);
/// A rule that is lowered during a run needs tables for its records that outlast it.
void declare_records(const frontend::Body& body, Schema& schema);

}  // namespace warplog::planner
