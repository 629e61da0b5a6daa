#pragma once

#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// Executor::derive for a catalog that may spill. A stratum that fills the device goes on once what it does not read
/// has left, or else starts again in slices, or else goes on on the host.
bool derive_with_spilling(Executor& executor, std::span<const planner::Stratum* const> strata,
                          std::span<StratumReport> reports, u64 most_rows);

}  // namespace warplog::runtime
