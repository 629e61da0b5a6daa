#pragma once

#include <functional>
#include <span>
#include <vector>

#include "planner/dependencies.hpp"

namespace warplog::runtime {

using frontend::RelationId;

/// Walks the graph of strata in waves. A wave is all the strata whose inputs are complete, so none of them reads
/// another.
class Scheduler {
 public:
  using Wave = std::span<const planner::Stratum* const>;

  /// Each stratum may read only those before it. They must outlive it.
  Scheduler(std::span<const planner::Stratum> strata, const planner::Schema& schema);

  [[nodiscard]] const planner::Dependencies& dependencies(const planner::Stratum& stratum) const {
    return dependencies_[&stratum - strata_.data()];
  }

  /// Whether another stratum than its own reads it.
  [[nodiscard]] bool has_readers(RelationId relation) const { return read_.contains(relation); }

  /// Returns false as soon as `derive` does. `release` hears of each relation once no later wave uses it.
  bool run(const std::function<bool(Wave)>& derive, const std::function<void(RelationId)>& release = {}) const;

 private:
  std::span<const planner::Stratum> strata_;
  std::vector<planner::Dependencies> dependencies_;
  std::vector<std::vector<const planner::Stratum*>> waves_;
  std::vector<std::vector<RelationId>> last_used_;  ///< By wave.
  std::set<RelationId> read_;
};

}  // namespace warplog::runtime
