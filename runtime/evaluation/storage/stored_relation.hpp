#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/evaluation/storage/removed_rows.hpp"

namespace warplog::runtime {

/// What every kind of relation is made of: a log, a set, and the cursor that a launch moves. By itself, it is a
/// relation that no longer changes.
///
/// A removed row leaves the set at once, and the log only when that is **purged**, which must come before the log is
/// read.
class StoredRelation {
 public:
  StoredRelation(const StorageContext& storage, std::vector<Range> ranges, RowLog log, u64 rows = 0);
  StoredRelation(const StoredRelation&) = delete;
  StoredRelation& operator=(const StoredRelation&) = delete;
  virtual ~StoredRelation() = default;

  [[nodiscard]] Backend& backend() const { return *storage_.backend; }
  /// As rules see it: without the rows of an unfinished round.
  [[nodiscard]] u64 size() const { return cursor_.end; }
  /// Of those, how many wait to be purged. A list may have each more than once.
  [[nodiscard]] u64 removed_rows() const { return removed_.size(); }
  [[nodiscard]] bool has_removed_rows() const { return removed_rows() > 0; }
  /// With the rows of an unfinished round.
  [[nodiscard]] u64 rows_so_far() const { return cursor_.tail; }
  [[nodiscard]] relational::RowsView rows() const { return log_.first(size()); }
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
  [[nodiscard]] const planner::RowLayout& layout() const { return log_.layout(); }
  [[nodiscard]] const relational::RelationCursor& cursor() const { return cursor_; }
  [[nodiscard]] const RowSet& set() const { return set_; }
  [[nodiscard]] virtual bool has_tombstones() const { return false; }
  /// The log with the rows that rules have deleted, if those are kept.
  [[nodiscard]] virtual const StoredRelation& history() const { return *this; }

  /// Builds the set, if the relation has done without so far.
  virtual void require_set();
  void drop_set() { set_.clear(); }
  /// Makes `rows` the size, with no delta.
  void truncate(u64 rows) { cursor_.delta_begin = cursor_.end = cursor_.tail = rows; }

  /// A copy of the rows from `first` on, without a set.
  [[nodiscard]] std::unique_ptr<StoredRelation> rows_from(u64 first) const;
  /// A copy of all rows on another back end, without a set.
  [[nodiscard]] std::unique_ptr<StoredRelation> replicate(const StorageContext& storage) const;
  /// Takes all that it has to another back end. Its indexes become invalid.
  virtual void move_to(const StorageContext& storage);

  /// The places, in order, of the rows in the span that the other has too, or lacks.
  [[nodiscard]] Vector<relational::RowRef> find(StoredRelation& other, relational::RowSpan span,
                                                relational::Membership wanted = relational::Membership::Present) const;
  [[nodiscard]] Tensor<Value> gather(const Vector<relational::RowRef>& places) const;
  /// The set must have each of the rows, and they must differ. Nothing has changed if this throws.
  void erase(relational::TensorView<const Value> rows);
  void purge();

  // For a launch.

  [[nodiscard]] virtual relational::RelationView view() const;
  virtual void list_buffers(BufferList& buffers) const;
  virtual void take_cursor(const relational::RelationCursor& cursor) { cursor_ = cursor; }
  /// Grows the relation if the last launch left it short of room.
  void make_room();
  /// Makes room for so many rows at once, and takes the set that they would earn.
  void expect_rows(u64 rows);
  /// Forgets what a round that is to start again must not find.
  virtual void restart_round() {}
  /// Drops the rows of the round under way, which only a relation without a set can.
  void forget_round() { cursor_.tail = cursor_.end; }

 protected:
  /// With room for the rows that are on their way when a launch pauses at `high_water`.
  [[nodiscard]] u64 capacity_for(u64 high_water, const planner::RowLayout& layout) const;
  /// Makes room for so many rows before a launch must pause.
  void reserve(u64 high_water, bool rebuilds_set);
  /// Grows as `make_room` would, until it can take so many more.
  void make_room_for(u64 rows);
  void build_set(u64 capacity);
  [[nodiscard]] bool has_earned_bitmap() const;
  /// Lets what has an entry for each row follow the log's capacity.
  virtual void fit_to_log() {}
  /// Those in the log that must follow when it is purged.
  virtual std::vector<u64*> positions() { return {}; }
  /// Leaves a row hash invalid.
  void purge_log();
  [[nodiscard]] u64 grown_high_water() const;

  StorageContext storage_;
  std::vector<Range> ranges_;
  RowLog log_;
  RowSet set_;
  RemovedRows removed_;
  relational::RelationCursor cursor_;
  u64 hashed_ = 0;  ///< Where the log ended when the set was built, with the rows that had been purged.
  u64 high_water_ = ~u64{0};
  bool needs_set_ = true;
  u64 bitmap_bytes_ = 0;  ///< What a bitmap may take before the rows have shown that it pays.
};

}  // namespace warplog::runtime
