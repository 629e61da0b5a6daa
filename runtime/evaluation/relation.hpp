#pragma once

#include <memory>
#include <span>
#include <vector>

#include "relational/relation.hpp"
#include "runtime/evaluation/storage.hpp"

namespace warplog::runtime {

/// What becomes of the rows that rules derive for a relation.
enum class Arrivals : std::uint8_t {
  Distinct,  ///< No two are equal, so they need no set.
  MayRepeat,
  MayDie,
};

/// Says that a relation had `end` rows after a round. Rounds are numbered through the life of a database.
struct RoundMark {
  u64 round = 0;
  u64 end = 0;
};

/// Owns a relation's log and set, and knows its cursor between launches.
class Relation {
 public:
  /// A relation that rules derive, with room for `rows` that lie within the ranges.
  Relation(const Workshop& workshop, std::vector<Range> ranges, u64 rows, Arrivals arrivals);
  /// A list: rows of any values, perhaps repeated, as they were appended.
  Relation(const Workshop& workshop, std::size_t arity);

  /// Only for a list: from the host, or from the back end's own memory.
  void append(std::span<const Value> values, u64 count);
  void append(relational::TensorView<const Value> rows);
  /// Rows for the caller to fill.
  relational::TensorView<Value> append_blank(u64 count);
  void truncate(u64 rows) { cursor_.delta_begin = cursor_.end = cursor_.tail = rows; }
  /// Turns a list of distinct rows into a relation that interns: records, or requests.
  void start_interning();
  /// Adds rows that are known to be new to such a relation.
  void intern(std::span<const Value> values, u64 count);

  /// A copy of the rows from `first` on, without a set.
  [[nodiscard]] std::unique_ptr<Relation> rows_from(u64 first) const;
  /// The places, in order, of the rows in the span that `wanted` has too.
  [[nodiscard]] Vector<relational::RowRef> find(Relation& wanted, relational::RowSpan span) const;
  /// Takes out the rows that `doomed` has. Its indexes become invalid. A list stays as it was if this throws.
  void remove(Relation& doomed);

  void note_round(RoundMark mark);
  [[nodiscard]] const std::vector<RoundMark>& rounds() const { return rounds_; }

  [[nodiscard]] relational::RowsView unanswered() const;
  void add_answers(relational::VectorView<const relational::Answer> answers);

  [[nodiscard]] bool can_die() const { return can_die_; }
  /// The values of the living rows from `first` on.
  [[nodiscard]] Tensor<Value> living_rows(u64 first) const;
  /// Takes out the dead rows, after which no more can die. The relation's indexes become invalid.
  void bury_dead(bool keeps_history);
  /// The log that the rounds refer to, which has the dead rows too.
  [[nodiscard]] const Relation& history() const { return history_ ? *history_ : *this; }

  /// As rules see it: without the rows of an unfinished round.
  [[nodiscard]] u64 size() const { return cursor_.end; }
  /// With those rows.
  [[nodiscard]] u64 rows_so_far() const { return cursor_.tail; }
  [[nodiscard]] relational::RowsView rows() const { return log_.first(size()); }
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
  [[nodiscard]] const planner::RowLayout& layout() const { return log_.layout(); }
  [[nodiscard]] const planner::TableLayout& set_layout() const { return set_.layout(); }
  [[nodiscard]] relational::TableKind set_kind() const { return set_.layout().kind; }

  [[nodiscard]] relational::RelationView view() const;
  void list_buffers(BufferList& buffers) const;
  void take_cursor(const relational::RelationCursor& cursor);

  [[nodiscard]] bool has_set() const { return has_set_; }
  /// Makes the set, if the relation has done without so far.
  void require_set();
  /// The same, with room for as many rows as the log.
  void prepare_to_grow();
  /// Without a set, the rows that a round derives again would stand twice.
  void restart_round();

  /// Grows the relation if the last launch left it short of room.
  void make_room();

  [[nodiscard]] bool lost_values() const { return cursor_.out_of_range != 0; }
  /// Ranges that also hold the values that were lost.
  [[nodiscard]] std::vector<Range> wanted_ranges() const;
  /// Stores the rows again. The relation's indexes become invalid.
  void lay_out(std::vector<Range> ranges);

 private:
  [[nodiscard]] u64 capacity_for(u64 rows, const planner::RowLayout& layout) const;
  [[nodiscard]] u64 next_high_water(u64 rows) const;
  void build_set(u64 rows);
  void cover_deaths();
  bool fill_set(u64 first);

  Workshop workshop_;
  std::vector<Range> ranges_;
  u64 high_water_ = 0;
  RowStore log_;
  TableStore set_;
  Vector<Range> wanted_;
  bool needs_set_ = true;
  bool has_set_ = false;
  bool can_die_ = false;
  Vector<u32> deaths_;
  bool interns_ = false;
  u64 answered_ = 0;
  Vector<relational::Answer> answers_;
  relational::RelationCursor cursor_;
  std::vector<RoundMark> rounds_;
  std::unique_ptr<Relation> history_;
};

}  // namespace warplog::runtime
