// One binding's search of an ordered index.
#pragma once

#include "relational/loop.hpp"

namespace warplog::relational {

/// The step's operands are the key, then each bound's limit and any offset, then the segment if the relation grows.
class RangeSearch {
 public:
  /// `slots` are those of the binding's lane.
  WARPLOG_SHARED RangeSearch(const Loop& loop, const Step& step, const Value* slots)
      : loop_(loop),
        step_(step),
        ordering_(*loop.indexes[step.target].ordering),
        relation_(loop.relations[loop.indexes[step.target].relation]),
        slots_(slots) {}

  struct Candidates {
    RowSpan places{};
    u64 threshold = 0;  ///< A place whose leaf in the summary tree is less has no match.
  };

  /// All matches are among them, and the rule's own comparisons drop the rest.
  [[nodiscard]] WARPLOG_SHARED_COLD Candidates find() const {
    const u32 segment = step_.in_segments ? static_cast<u32>(operand(step_.count - 1)) : 0;
    const u64 visible = step_.version == Version::Old ? relation_.cursor.delta_begin : relation_.cursor.end;
    const u64 begin = ordering_.segment_starts[segment];
    if (begin >= visible || !has_storable_key()) return {};
    if (segment == ordering_.segments) return {{begin, visible}};

    const Arc keys = hull(false, ordering_.keys);
    if (keys.is_empty) return {};
    Candidates found{places_of(keys.low, keys.high, {begin, ordering_.segment_starts[segment + 1]})};
    const SummaryTree& tree = ordering_.tree;
    if (tree.summary == Summary::None) return found;

    const Arc others = hull(true, ordering_.summary_keys);
    if (others.is_empty) return {};
    found.threshold =
        tree.leaf_of(from_sort_key(tree.domain, tree.summary == Summary::Least ? others.high : others.low));
    found.places.end = tree.after_last_reaching(found.threshold, found.places.begin, found.places.end);
    found.places.begin = tree.first_reaching(found.threshold, found.places.begin, found.places.end);
    return found;
  }

  /// The summary of the matches or, if the index has none, their number. The relation must be complete.
  [[nodiscard]] WARPLOG_SHARED_COLD Answer summarise() const {
    if (!has_storable_key()) return {};
    const SummaryTree& tree = ordering_.tree;
    Arc arcs[kMostBounds];
    u64 matches = 0;
    u64 total = 0;
    for_each_interval(arcs, list_arcs(false, arcs), ordering_.keys, [&](u64 low, u64 high) {
      const RowSpan places = places_of(low, high, {0, ordering_.sorted_rows()});
      matches += places.end - places.begin;
      if (tree.summary != Summary::None) total = tree.combine(total, tree.fold(places.begin, places.end));
    });
    return {tree.summary == Summary::None ? static_cast<Value>(matches) : tree.value_of(total), matches};
  }

  /// For a row of the tail.
  [[nodiscard]] WARPLOG_SHARED bool has_key(u64 row) const {
    for (u32 field = 0; field < ordering_.key_count(); ++field)
      if (value_of(row, field) != operand(field)) return false;
    return true;
  }

 private:
  [[nodiscard]] WARPLOG_SHARED Value operand(u32 position) const {
    return slots_[u64{loop_.code.operands[step_.operands + position]} * loop_.frame.lanes];
  }

  [[nodiscard]] WARPLOG_SHARED Value value_of(u64 row, u32 field) const {
    return ordering_.order.rows.columns[field].read(relation_.log.words.row(row));
  }

  [[nodiscard]] WARPLOG_SHARED bool has_storable_key() const {
    for (u32 field = 0; field < ordering_.key_count(); ++field) {
      const Column& column = ordering_.order.rows.columns[field];
      if (column.offset_of(operand(field)) > column.span) return false;
    }
    return true;
  }

  WARPLOG_SHARED u32 list_arcs(bool on_summary, Arc* arcs) const {
    const Domain domain = on_summary ? ordering_.tree.domain : ordering_.order.columns[ordering_.key_count()].domain;
    u32 count = 0;
    for (u32 at = 0, position = ordering_.key_count(); at < step_.bound_count; ++at) {
      const Bound bound = step_.bounds[at];
      if (bound.is_on_summary == on_summary)
        arcs[count++] =
            arc_of(bound, operand(position), bound.has_offset ? operand(position + 1) : 0, domain, loop_.symbol_ranks);
      position += bound.has_offset ? 2 : 1;
    }
    return count;
  }

  /// From the least key that meets the column's bounds to the greatest.
  [[nodiscard]] WARPLOG_SHARED Arc hull(bool on_summary, Arc within) const {
    Arc arcs[kMostBounds];
    Arc all{.is_empty = true};
    for_each_interval(arcs, list_arcs(on_summary, arcs), within,
                      [&](u64 low, u64 high) { all = {all.is_empty ? low : all.low, high}; });
    return all;
  }

  /// The sort key of a field of the sought row, whose ordered column has the key `last`.
  [[nodiscard]] WARPLOG_SHARED u64 sought(u32 field, u64 last) const {
    const SortColumn column = ordering_.order.columns[field];
    return (field == ordering_.key_count() ? last : sort_key(column.domain, operand(field), nullptr)) - column.least;
  }

  /// Negative if the listed row comes before the sought one, and 0 if they are equal.
  [[nodiscard]] WARPLOG_SHARED int compare(u64 place, u64 prefix, u64 last) const {
    const RowRef listed = ordering_.list[place];
    if (listed.prefix != prefix) return listed.prefix < prefix ? -1 : 1;
    for (u32 field = 0; !ordering_.has_whole_prefixes && field <= ordering_.key_count(); ++field) {
      const SortColumn column = ordering_.order.columns[field];
      const u64 key = sort_key(column.domain, value_of(listed.row, field), loop_.symbol_ranks) - column.least;
      if (key != sought(field, last)) return key < sought(field, last) ? -1 : 1;
    }
    return 0;
  }

  [[nodiscard]] WARPLOG_SHARED RowSpan places_of(u64 low, u64 high, RowSpan within) const {
    const auto first_past = [&](RowSpan span, u64 prefix, u64 last, int order) {
      while (span.begin < span.end) {
        const u64 middle = span.begin + (span.end - span.begin) / 2;
        const bool is_past = compare(middle, prefix, last) >= order;
        span = {is_past ? span.begin : middle + 1, is_past ? middle : span.end};
      }
      return span.begin;
    };
    const auto prefix_of = [&](u64 last) {
      return ordering_.order.prefix_of([&](u32 field) { return sought(field, last); });
    };
    const u64 begin = first_past(within, prefix_of(low), low, 0);
    // Most ranges are short, so their end is sought near their start first.
    const u64 prefix = prefix_of(high);
    RowSpan rest{begin, within.end};
    for (u64 leap = 2; rest.begin + leap < rest.end; leap *= 8) {
      if (compare(rest.begin + leap, prefix, high) > 0) rest.end = rest.begin + leap;
      if (rest.begin + leap < rest.end) rest.begin += leap;
    }
    return {begin, first_past(rest, prefix, high, 1)};
  }

  const Loop& loop_;
  const Step& step_;
  const Ordering& ordering_;
  const RelationView& relation_;
  const Value* slots_;
};

}  // namespace warplog::relational
