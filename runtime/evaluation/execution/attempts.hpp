// Deriving strata in a way that may be given up, and taking back what they have derived.
#pragma once

#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// As Executor::derive_in_memory. Returns false if the device had no room, which then leaves the run going.
bool fits_device(Executor& executor, std::span<const planner::Stratum* const> strata, std::span<StratumReport> reports,
                 u64 most_rows = ~u64{0});

/// Derives it with all its relations on the host, and notes that in the evaluation.
void derive_on_host(Executor& executor, const planner::Stratum& stratum, StratumReport& report);

/// Of an unfinished stratum, with those of its last round.
[[nodiscard]] u64 rows_so_far(const Catalog& catalog, const planner::Stratum& stratum);

/// Lets the catalog's statistics show those rows. The stratum cannot go on after that.
void expose_rows(Catalog& catalog, const planner::Stratum& stratum);

/// Takes back an unfinished stratum's rows and rounds.
void discard(Executor& executor, const planner::Stratum& stratum, StratumReport& report);

/// For work between attempts that samples relations. That takes a little memory, so it may have to move all to the
/// host.
template <class Work>
auto with_room_to_sample(Catalog& catalog, const Work& work) {
  try {
    return work();
  } catch (const relational::OutOfMemory&) {
    catalog.spill();
    return work();
  }
}

}  // namespace warplog::runtime
