#pragma once

#include <functional>
#include <map>
#include <vector>

#include "cluster/planning/placement.hpp"
#include "runtime/functions/host_functions.hpp"

namespace warplog::cluster {

/// What one rank runs of a placed stratum.
struct LocalStratum {
  struct Outbox {
    RelationId id = 0;
    RelationId relation = 0;
    Distribution form;  ///< Scattered, perhaps with local numbers.
  };

  planner::Stratum stratum;
  std::vector<Outbox> outboxes;
  std::vector<RelationId> shared_memos;  ///< Those of planner::SharedValues.

  [[nodiscard]] bool needs_peers() const { return !outboxes.empty() || !shared_memos.empty(); }
};

/// Turns the rules to the copies. All ranks add the same relations to the schema, in the same order.
LocalStratum localise(const planner::Stratum& stratum, const Placement& placement, planner::Schema& schema,
                      const std::function<RelationId(RelationId, const Distribution&)>& copy_of,
                      const runtime::HostFunctions& functions, bool is_first_rank);

}  // namespace warplog::cluster
