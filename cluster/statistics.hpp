#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "cluster/distribution.hpp"
#include "planner/stratum/statistics.hpp"

namespace warplog::cluster {

/// What is known of relations as a whole. It is the same on every rank, so all plan alike.
class GlobalStatistics final : public planner::Statistics {
 public:
  struct Entry {
    u64 rows = 0;
    std::vector<Range> ranges;
    std::optional<planner::Sample> sample;  ///< With the ranges, only once they have been measured or guessed.
  };

  explicit GlobalStatistics(unsigned ranks) : ranks_(ranks) {}

  [[nodiscard]] unsigned ranks() const { return ranks_; }
  [[nodiscard]] bool has_rows(RelationId id) const { return entries_.contains(id); }
  [[nodiscard]] bool has_sample(RelationId id) const { return has_rows(id) && entries_.at(id).sample; }
  void set(RelationId id, Entry entry);
  void forget(RelationId id);
  /// For the head of a rule, whose rows are taken to look like those of the rule's atoms.
  void guess(const planner::Rule& rule, u64 rows);

  /// The greatest share of the rows that one rank would have.
  double load(RelationId id, const Distribution& distribution);
  /// The values of a column that each stand in at least so many rows, and would by themselves unbalance the ranks.
  std::vector<Value> heavy_keys(RelationId id, u32 column, u64 least_rows);

  u64 rows(RelationId id) override { return has_rows(id) ? entries_.at(id).rows : 0; }
  double living_share(RelationId /*id*/) override { return 1; }
  const std::vector<Range>& ranges(RelationId id) override { return entries_.at(id).ranges; }
  const planner::Sample& sample(RelationId id) override { return entries_.at(id).sample.value(); }
  bool has_index(const planner::IndexKey& /*key*/) override { return false; }
  bool has_set(RelationId /*id*/) override { return false; }
  u64 workers() override { return 1; }
  u64 spare_bytes() override { return 0; }

 private:
  /// What has been worked out from a sample.
  struct Findings {
    std::map<Distribution, double> loads;
    std::map<u32, std::map<Value, u64>> frequent_keys;
  };

  unsigned ranks_;
  std::map<RelationId, Entry> entries_;
  std::map<RelationId, Findings> findings_;
};

}  // namespace warplog::cluster
