#pragma once

#include "planner/schema.hpp"

namespace warplog::planner {

/// A part of a body that shares no variable with the rest only has to hold somehow. If it reads earlier strata alone,
/// it moves to a stratum of its own, where it is decided once, and leaves an atom with no columns in its place.
void extract_independent_parts(Rule& rule, const Stratum& stratum, Schema& schema, std::vector<Stratum>& earlier);

}  // namespace warplog::planner
