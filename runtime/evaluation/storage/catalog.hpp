#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "planner/schema.hpp"
#include "runtime/evaluation/storage/derived_relation.hpp"
#include "runtime/evaluation/storage/fact_list.hpp"
#include "runtime/evaluation/storage/index.hpp"
#include "runtime/evaluation/storage/memo.hpp"
#include "runtime/evaluation/storage/symbol_ranks.hpp"
#include "runtime/record_table.hpp"

namespace warplog::runtime {

using frontend::RelationId;
using Seconds = std::chrono::duration<double>;

/// All relations and indexes, and what the planner learns from them. A relation without rows may have no storage.
///
/// It works on one back end at a time. After `use` has changed that, each relation follows when it is next asked for.
class Catalog final : public planner::Statistics {
 public:
  /// Unless it is `updatable`, relations are derived once and never change.
  Catalog(const planner::Schema& schema, const SymbolTable& symbols, RecordTable& records, Backend& backend,
          bool updatable, unsigned host_threads);
  ~Catalog() override;  // NOLINT(bugprone-exception-escape): charging less cannot fail.

  [[nodiscard]] const planner::Schema& schema() const { return *schema_; }
  /// It must number the relations that it shares with the last one alike. The others are dropped.
  void set_schema(const planner::Schema& schema);
  /// Only the relations in the map are kept, under their new numbers.
  void renumber(const planner::Schema& schema, const std::map<RelationId, RelationId>& numbers);
  [[nodiscard]] bool is_updatable() const { return updatable_; }

  [[nodiscard]] const StorageContext& storage() const { return storage_; }
  [[nodiscard]] Backend& backend() const { return *storage_.backend; }
  void set_tuning(const planner::Tuning& tuning) { storage_.tuning = tuning; }
  /// There may be two back ends in all.
  void use(Backend& backend);
  /// Where the relation's rows are, or the present back end if they are there too.
  [[nodiscard]] Backend& backend_of(RelationId id) const;
  [[nodiscard]] bool has_rows_on(RelationId id, const Backend& backend) const;
  [[nodiscard]] bool has_index_on(const planner::IndexKey& key, const Backend& backend) const;
  [[nodiscard]] u64 peak_bytes() const;

  // Spilling. The other back end is the device.

  /// Lets rows wait in this back end's memory when the device has no room for them.
  void allow_spilling(Backend& host) { host_ = &host; }
  /// Null unless it is allowed.
  [[nodiscard]] Backend* host() const { return host_; }
  /// Null unless one has been used.
  [[nodiscard]] Backend* device() const { return &backend() == host_ ? other_ : &backend(); }
  [[nodiscard]] bool can_spill() const { return host_ != nullptr && device() != nullptr; }
  [[nodiscard]] bool has_spilled() const { return has_spilled_; }
  [[nodiscard]] u64 spilled_bytes() const { return has_spilled_ ? host_->pool().buffer_peak() : 0; }
  /// With its indexes.
  [[nodiscard]] u64 bytes_on_device(RelationId id) const;
  /// Turns to the host, and leaves only these relations and their indexes on the device.
  void spill(const std::set<RelationId>& kept = {});
  /// For a relation that nothing will read: it has no storage, but this many living rows.
  void set_row_count(RelationId id, u64 rows) { entries_[id].counted_rows = rows; }

  /// Symbols, and `working_bytes` beside them, count against the limit too, or a rule could fill the host with them.
  void charge_host_memory(u64 working_bytes = 0) const;
  [[nodiscard]] SymbolRanks& ranks() { return ranks_; }

  // Relations, on the present back end.

  [[nodiscard]] bool has_storage(RelationId id) const { return entries_[id].relation != nullptr; }
  /// Wherever it is.
  [[nodiscard]] const StoredRelation& peek(RelationId id) const { return *entries_[id].relation; }
  /// One that holds requests or records is made on first use.
  StoredRelation& relation(RelationId id);
  DerivedRelation& derived(RelationId id) { return dynamic_cast<DerivedRelation&>(relation(id)); }
  InternTable& intern_table(RelationId id) { return dynamic_cast<InternTable&>(relation(id)); }
  Memo& memo(RelationId id) { return dynamic_cast<Memo&>(relation(id)); }
  /// To append to. It is made if need be.
  FactList& list(RelationId id);
  /// How many of a list's rows the last run had.
  [[nodiscard]] u64 settled_rows(RelationId list) const;
  void settle_lists();
  /// Drops a list's rows from `rows` on.
  void take_back(RelationId list, u64 rows);

  /// After these two, the relation counts as growing until `finish`.
  void create(RelationId id, std::vector<Range> ranges, u64 rows, Derivations derivations, bool is_recursive);
  void reopen(RelationId id);
  [[nodiscard]] bool is_growing(RelationId id) const { return entries_[id].growing; }
  void lay_out(RelationId id, std::vector<Range> ranges);
  /// See DerivedRelation::insert.
  bool insert(RelationId id, relational::RowsView rows);
  /// See DerivedRelation::rewind_round. It stays on its back end.
  void rewind_round(RelationId id);
  void finish(RelationId id);

  /// The rows of `others` that the relation has.
  Tensor<Value> rows_among(RelationId id, RelationId others);
  /// Whether so many more would stay in its log until that is read, so that removing them costs no more than they do.
  bool removes_lazily(RelationId id, u64 count);
  /// Those that such a removal would keep if they were up to date.
  std::vector<planner::IndexKey> indexes_behind(RelationId id);
  /// It must have each of them, and they must differ. Nothing has changed if this throws.
  void remove_rows(RelationId id, relational::TensorView<const Value> doomed);
  /// For reading its log.
  StoredRelation& purged(RelationId id);
  [[nodiscard]] u64 living_rows(RelationId id) const {
    return has_storage(id) ? peek(id).size() - peek(id).removed_rows() : entries_[id].counted_rows;
  }
  /// Where its log ends, as a mark that outlasts purging if no row after it is removed.
  [[nodiscard]] u64 end_of(RelationId id) const {
    return has_storage(id) ? peek(id).size() + peek(id).cursor().purged : 0;
  }
  [[nodiscard]] u64 place_of(RelationId id, u64 mark) const {
    return has_storage(id) ? mark - std::min(mark, peek(id).cursor().purged) : 0;
  }

  /// Takes the storage, if there is any, and leaves the relation as if it had never been derived.
  std::unique_ptr<StoredRelation> release(RelationId id);
  void adopt(RelationId id, std::unique_ptr<StoredRelation> relation);
  void drop(RelationId id) { release(id); }
  /// Leaves only the rows.
  void drop_lookups(RelationId id);
  /// A settled memo has every request that its stratum's rows rest on, so an update can follow its answers.
  void settle_memo(RelationId id);
  [[nodiscard]] bool is_settled_memo(RelationId id) const;
  void drop_answers(bool keeps_settled = false);
  /// Leaves only the given facts.
  void clear();
  /// Drops what a launch that was given up may have left half made: indexes, answers and the tables of records.
  void recover();

  /// A settled relation follows from the facts and rules of the last run. It knows about how long deriving it takes.
  void settle(RelationId id, std::optional<Seconds> cost) { entries_[id].cost = cost; }
  [[nodiscard]] std::optional<Seconds> cost_if_settled(RelationId id) const { return entries_[id].cost; }

  /// Made on first use.
  Index& index(const planner::IndexKey& key);
  void drop_index(const planner::IndexKey& key) { indexes_.erase(key); }
  /// On both back ends.
  void list_index_buffers(RelationId id, BufferList& buffers) const;

  // Records. The host has a copy, through which the back ends learn of each other's.

  [[nodiscard]] RecordTable& records() const { return records_; }
  /// Brings the host the records that rules have made. That must come before it makes any itself.
  void export_records();
  /// What the host's copy of them then takes.
  [[nodiscard]] u64 record_bytes();
  /// Brings the back end those that it lacks.
  void import_records();

  // Statistics.

  /// Works out the ranges and samples of many relations with one wait.
  void measure(std::span<const RelationId> relations, bool with_ranges = true, bool with_samples = true);
  u64 rows(RelationId id) override { return has_storage(id) ? peek(id).size() : 0; }
  double living_share(RelationId id) override {
    return rows(id) == 0 ? 1
                         : 1 - static_cast<double>(peek(id).cursor().dead_before_phase) / static_cast<double>(rows(id));
  }
  const std::vector<Range>& ranges(RelationId id) override;
  const planner::Sample& sample(RelationId id) override;
  bool has_index(const planner::IndexKey& key) override { return indexes_.contains(key); }
  bool has_set(RelationId id) override { return has_storage(id) && peek(id).set().is_built(); }
  u64 workers() override { return storage_.workers; }
  u64 spare_bytes() override { return storage_.spare_bytes(); }

  u64 next_round = 0;      ///< See RoundMark.
  u64 reserved_bytes = 0;  ///< See HostReservation.

 private:
  using Indexes = std::map<planner::IndexKey, std::unique_ptr<Index>>;

  struct Entry {
    std::unique_ptr<StoredRelation> relation;
    std::unique_ptr<StoredRelation> replica;  ///< On the other back end.
    bool growing = false;
    std::optional<Seconds> cost;
    std::vector<Range> measured_ranges;
    u64 measured_end = 0;
    std::optional<planner::Sample> sample;
    u64 counted_rows = 0;
  };

  void bring(RelationId id);
  void drop_indexes(RelationId id);
  [[nodiscard]] bool has_declared_ranges(RelationId id);
  [[nodiscard]] bool has_sample(RelationId id);
  void measure_on(Backend& backend, std::span<const RelationId> unranged, std::span<const RelationId> unsampled);

  const planner::Schema* schema_;
  const SymbolTable& symbols_;
  RecordTable& records_;
  StorageContext storage_;
  Backend* other_ = nullptr;
  Backend* host_ = nullptr;
  bool has_spilled_ = false;
  bool updatable_;
  SymbolRanks ranks_;
  std::vector<Entry> entries_;
  Indexes indexes_;
  Indexes other_indexes_;
};

/// For as long as it lives, so much of the host's memory counts against the limit.
class HostReservation {
 public:
  /// Throws OutOfMemory.
  HostReservation(Catalog& catalog, u64 bytes) : catalog_(catalog), bytes_(bytes) {
    catalog.charge_host_memory(bytes);
    catalog.reserved_bytes += bytes;
  }
  HostReservation(const HostReservation&) = delete;
  HostReservation& operator=(const HostReservation&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): charging less cannot fail.
  ~HostReservation() {
    catalog_.reserved_bytes -= bytes_;
    catalog_.charge_host_memory();
  }

 private:
  Catalog& catalog_;
  u64 bytes_;
};

}  // namespace warplog::runtime
