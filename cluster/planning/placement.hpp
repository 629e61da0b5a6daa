// Chooses which copies of its relations a stratum needs, so that each binding of each rule is found on one rank.
//
// A rule gets a key, which is one of its variables. What it reads by that key is split by it, and the rest is copied to
// all ranks. Its rows go through an outbox to every copy of its head, unless it derives them where the only copy is.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/settings.hpp"
#include "cluster/statistics.hpp"
#include "planner/schema.hpp"

namespace warplog::cluster {

struct PlacedRule {
  const planner::Rule* rule = nullptr;
  /// Without one, a rule that scans a list runs on each rank's part of it, another seed rule on the first rank, and a
  /// recursive one on all alike.
  std::optional<planner::VariableId> key;
  std::vector<Distribution> reads;  ///< In the order of planner::reads_of.
  /// Where its rows are derived or, for a rule that deletes, the copy that it deletes from.
  Distribution head{Distribution::Kind::Scattered};
  bool is_recursive = false;

  [[nodiscard]] bool derives() const {
    return !rule->subsumes && !rule->choice && rule->head.relation != planner::kError;
  }
};

/// It refers to the stratum's rules.
struct Placement {
  std::vector<PlacedRule> rules;
  std::map<RelationId, std::set<Distribution>>
      copies;  ///< Of the stratum's relations, and of all that it reads but lists.

  [[nodiscard]] bool needs_outbox(const PlacedRule& placed) const {
    return placed.derives() && copies.at(placed.rule->head.relation) != std::set{placed.head};
  }
};

/// What a placement is chosen from. The statistics have a sample of each relation.
struct PlacementContext {
  const planner::Schema& schema;
  GlobalStatistics& statistics;
  const Settings& settings;
  std::function<bool(RelationId, const Distribution&)> has_copy;
};

Placement place(const planner::Stratum& stratum, const PlacementContext& context);

/// About how many rows the busiest rank holds, joins and sends.
double cost_of(const Placement& placement, const PlacementContext& context);

std::string to_string(const Placement& placement, const planner::Schema& schema);

}  // namespace warplog::cluster
