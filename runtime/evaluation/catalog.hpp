#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "planner/statistics.hpp"
#include "planner/strata.hpp"
#include "runtime/evaluation/index.hpp"
#include "runtime/evaluation/relation.hpp"
#include "runtime/record_table.hpp"

namespace warplog::runtime {

using frontend::RelationId;

/// All relations and indexes, and what the planner learns from them. A relation without rows may have no storage.
class Catalog final : public planner::Statistics {
 public:
  Catalog(const planner::Schedule& schedule, Backend& backend);

  void give(RelationId relation, std::span<const Value> values, u64 count);
  /// Leaves only the given facts, and the host's records.
  void start_run(const planner::Tuning& tuning, const RecordTable& records);
  /// Brings the host the records that rules have made.
  void export_records(RecordTable& records);

  /// A list to append to, which is made if need be.
  Relation& list(RelationId id);
  /// The relation counts as growing until `finish`.
  void create(RelationId relation, std::vector<Range> ranges, u64 rows, Arrivals arrivals);
  void lay_out(RelationId id, std::vector<Range> ranges);
  void finish(RelationId id);
  void drop(RelationId relation);

  [[nodiscard]] const Workshop& workshop() const { return workshop_; }
  [[nodiscard]] bool is_growing(RelationId relation) const { return entries_[relation].growing; }
  /// One that holds requests is made on first use.
  Relation& relation(RelationId id);
  /// Made on first use.
  Index& index(const planner::IndexKey& key);

  u64 rows(RelationId relation) override;
  const std::vector<Range>& ranges(RelationId relation) override;
  const planner::Sample& sample(RelationId relation) override;
  bool has_index(const planner::IndexKey& key) override { return indexes_.contains(key); }

 private:
  struct Entry {
    std::unique_ptr<Relation> relation;
    bool growing = false;
    std::optional<std::vector<Range>> measured_ranges;
    std::optional<planner::Sample> sample;
  };

  void drop_indexes(RelationId relation);

  const planner::Schedule& schedule_;
  Workshop workshop_;
  std::vector<Entry> entries_;
  std::map<planner::IndexKey, Index> indexes_;
};

}  // namespace warplog::runtime
