#pragma once

#include <vector>

#include "cluster/settings.hpp"
#include "cluster/statistics.hpp"
#include "planner/schema.hpp"

namespace warplog::cluster {

/// A rule whose large relations share no variable would need some of them whole on every rank. This cuts it into joins
/// with one key each, whose results are relations that can be split by the next key.
///
/// Returns the strata that derive those from complete relations. The others become the stratum's own, but only if it
/// `may_take_longer`, as each adds a round. All get guesses in the statistics.
std::vector<planner::Stratum> add_shuffles(planner::Stratum& stratum, planner::Schema& schema,
                                           GlobalStatistics& statistics, const Settings& settings,
                                           bool may_take_longer);

}  // namespace warplog::cluster
