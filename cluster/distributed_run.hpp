#pragma once

#include <map>
#include <set>

#include "cluster/context.hpp"

namespace warplog::cluster {

/// The written outputs of which each rank has a part, with their sizes. The first rank has all others.
using SplitOutputs = std::map<RelationId, u64>;

/// Takes all ranks through a fresh run. The ranks have parts of the `scattered` relations' facts.
SplitOutputs run_distributed(RunContext& context, runtime::FreshRun& run, const std::set<RelationId>& scattered);

}  // namespace warplog::cluster
