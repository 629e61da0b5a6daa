#pragma once

#include "planner/partition/slicing.hpp"
#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// Derives the slices one by one on the device, and puts their rows together on the host. Each is as wide as the last
/// one's memory suggests. The rows that the stratum has so far tell where to cut, and are then dropped. All its inputs
/// must be on the host.
void derive_in_slices(Executor& executor, const planner::Stratum& stratum, const planner::Slicing& slicing,
                      StratumReport& report);

}  // namespace warplog::runtime
