#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "planner/statistics.hpp"
#include "planner/strata.hpp"
#include "runtime/evaluation/index.hpp"
#include "runtime/evaluation/relation.hpp"
#include "runtime/functions/lattice_table.hpp"
#include "runtime/record_table.hpp"

namespace warplog::runtime {

using frontend::RelationId;
using Seconds = std::chrono::duration<double>;

/// All relations and indexes, and what the planner learns from them. A relation without rows may have no storage.
class Catalog final : public planner::Statistics {
 public:
  /// Unless it is `updatable`, relations are derived once and never change.
  Catalog(const planner::Schedule& schedule, RecordTable& records, Backend& backend, bool updatable);

  void set_tuning(const planner::Tuning& tuning) { workshop_.tuning = tuning; }
  /// Leaves only the given facts.
  void clear();
  /// Drops what a launch that was given up may have left half made: indexes, answers and the tables of records.
  void recover();
  void drop_answers();
  /// Follows the schedule as it gains or loses relations at its end.
  void fit_schedule();
  /// Follows a new schedule. Only the relations in the map are kept, under their new numbers.
  void renumber(const std::map<RelationId, RelationId>& numbers);

  /// Brings the host the records that rules have made. That must come before it makes any itself.
  void export_records();
  /// What the host's copy of them then takes.
  [[nodiscard]] u64 record_bytes();
  /// Brings the back end those that the host has made.
  void import_records();

  /// A list to append to, which is made if need be.
  Relation& list(RelationId id);
  /// After these two, the relation counts as growing until `finish`.
  void create(RelationId relation, std::vector<Range> ranges, u64 rows, Arrivals arrivals);
  void reopen(RelationId id);
  void lay_out(RelationId id, std::vector<Range> ranges);
  void finish(RelationId id);
  void remove_rows(RelationId id, RelationId doomed);
  /// Takes the storage, if there is any, and leaves the relation as if it had never been derived.
  std::unique_ptr<Relation> release(RelationId id);
  void drop(RelationId id) { release(id); }
  void adopt(RelationId id, std::unique_ptr<Relation> relation);

  /// A settled relation follows from the facts and rules of the last run. It knows about how long deriving it takes.
  void settle(RelationId id, std::optional<Seconds> cost) { entries_[id].cost = cost; }
  [[nodiscard]] std::optional<Seconds> cost_if_settled(RelationId id) const { return entries_[id].cost; }

  [[nodiscard]] const Workshop& workshop() const { return workshop_; }
  [[nodiscard]] bool is_updatable() const { return updatable_; }
  [[nodiscard]] bool has_storage(RelationId relation) const { return entries_[relation].relation != nullptr; }
  [[nodiscard]] bool is_growing(RelationId relation) const { return entries_[relation].growing; }
  /// One that holds requests or records is made on first use.
  Relation& relation(RelationId id);
  /// What the requests in a lattice's memo have come to. It goes with the memo.
  std::optional<LatticeTable>& lattice(RelationId memo) { return entries_[memo].lattice; }
  [[nodiscard]] RecordTable& records() const { return records_; }
  /// Made on first use.
  Index& index(const planner::IndexKey& key);
  [[nodiscard]] const std::map<planner::IndexKey, Index>& indexes() const { return indexes_; }

  u64 rows(RelationId relation) override;
  const std::vector<Range>& ranges(RelationId relation) override;
  const planner::Sample& sample(RelationId relation) override;
  bool has_index(const planner::IndexKey& key) override { return indexes_.contains(key); }
  bool has_set(RelationId relation) override { return has_storage(relation) && entries_[relation].relation->has_set(); }

 private:
  struct Entry {
    std::unique_ptr<Relation> relation;
    bool growing = false;
    std::optional<Seconds> cost;
    std::vector<Range> measured_ranges;
    u64 measured_rows = 0;
    std::optional<planner::Sample> sample;
    std::optional<LatticeTable> lattice;
  };

  void drop_indexes(RelationId relation);

  const planner::Schedule& schedule_;
  RecordTable& records_;
  Workshop workshop_;
  bool updatable_;
  std::vector<Entry> entries_;
  std::map<planner::IndexKey, Index> indexes_;
};

}  // namespace warplog::runtime
