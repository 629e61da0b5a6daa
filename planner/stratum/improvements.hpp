#pragma once

#include "planner/stratum/pipeline.hpp"

namespace warplog::planner {

/// Where each key keeps its least or its greatest row, a recursive rule emits only rows that beat the key's champion.
/// The others would be stored, indexed and deleted before any rule read them.
void skip_beaten_rows(Pipeline& pipeline, const Stratum& stratum);

}  // namespace warplog::planner
