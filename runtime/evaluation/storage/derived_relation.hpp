#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/evaluation/storage/stored_relation.hpp"

namespace warplog::runtime {

/// What becomes of the rows that rules derive for a relation.
enum class Derivations : std::uint8_t {
  Distinct,  ///< No two are equal, so they need no set.
  MayRepeat,
  MayBeDeleted,
};

/// Says that a relation had `end` rows after a round. Rounds are numbered through the life of a database.
struct RoundMark {
  u64 round = 0;
  u64 end = 0;
};

/// A relation that rules write.
class DerivedRelation final : public StoredRelation {
 public:
  /// With room for `rows` that lie within the ranges.
  DerivedRelation(const StorageContext& storage, std::vector<Range> ranges, u64 rows, Derivations derivations,
                  bool is_recursive);

  /// Gives it a set with room for as many rows as the log.
  void prepare_to_grow();
  [[nodiscard]] bool lost_values() const { return cursor_.out_of_range != 0; }
  /// Ranges that also hold the values that were lost.
  [[nodiscard]] std::vector<Range> wanted_ranges() const;
  /// Stores the rows again. Its indexes become invalid.
  void lay_out(std::vector<Range> ranges);

  /// Adds those of some distinct rows that are new to the round under way. Returns whether it had to store its rows
  /// again, which makes its indexes invalid.
  bool insert(relational::RowsView rows);
  /// Empties the log, and makes room for so many rows. A bitmap still knows the old ones, and keeps them out.
  void forget_rows(u64 expected);
  /// For when a round has failed: drops the set and that round's rows. The next round to end has the same delta.
  void rewind_round();

  [[nodiscard]] bool has_tombstones() const override { return has_tombstones_; }
  /// The values of the rows from `first` on that have not been deleted.
  [[nodiscard]] Tensor<Value> living_rows(u64 first) const;
  /// For each row of the delta, whether it is alive. These two are for between phases.
  [[nodiscard]] std::vector<bool> living_delta() const;
  /// Deletes the living rows of the delta that are not kept.
  void keep_of_delta(const std::vector<bool>& is_kept);
  /// Takes out the deleted rows, after which no more can be. Its indexes become invalid.
  void compact(bool keeps_history);
  /// For a relation that will never grow again: gives back the room that it does not use.
  void shrink();

  /// From the host. They must be new, lie within the ranges, and fit the log. The set is not told.
  void append(std::span<const Value> values, u64 count);
  void set_history(std::unique_ptr<StoredRelation> history) { history_ = std::move(history); }

  void note_round(RoundMark mark);
  [[nodiscard]] const std::vector<RoundMark>& rounds() const { return rounds_; }
  /// The rounds refer to this log.
  [[nodiscard]] const StoredRelation& history() const override {
    return *(history_ ? history_.get() : static_cast<const StoredRelation*>(this));
  }

  void move_to(const StorageContext& storage) override;
  [[nodiscard]] relational::RelationView view() const override;
  void list_buffers(BufferList& buffers) const override;

 private:
  void fit_to_log() override;
  std::vector<u64*> positions() override;
  [[nodiscard]] std::vector<u32> tombstones_of_delta() const;

  Vector<Range> wanted_;
  u64 rewound_rows_ = 0;
  bool has_tombstones_;
  Vector<u32> tombstones_;
  std::vector<RoundMark> rounds_;
  std::unique_ptr<StoredRelation> history_;
};

}  // namespace warplog::runtime
