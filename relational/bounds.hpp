// Turns comparisons into the sort keys that a column may have. Integers wrap around, so `x + c < y` holds on an arc of
// the circle of keys, and several comparisons may leave several intervals.
#pragma once

#include "relational/scalar.hpp"

namespace warplog::relational {

/// A comparison of `±column + offset` with a limit. It takes one byte, as a step holds several.
struct Bound {
  Test test : 2;  ///< Not `Equal`.
  Domain domain : 2;
  bool is_lower : 1;  ///< Whether the limit stands on the left.
  bool is_negated : 1;
  bool has_offset : 1;
  bool is_on_summary : 1;  ///< Otherwise it is on the column that orders the index.

  bool operator==(const Bound&) const = default;
};

constexpr u32 kMostBounds = 8;

/// The keys from `low` to `high`, which pass zero if `high` is less.
struct Arc {
  u64 low = 0;
  u64 high = 0;
  bool is_empty = false;

  [[nodiscard]] WARPLOG_SHARED bool has(u64 key) const { return key - low <= high - low; }
};

/// With an offset, the sum is rounded, so the arc has a few keys too many.
WARPLOG_SHARED Arc arc_of_floats(Bound bound, double limit, double offset) {
  const auto key = [](double number) { return sort_key(Domain::Float, same_bits<Value>(number), nullptr); };
  constexpr double kInfinity = HUGE_VAL;
  Arc arc{key(-kInfinity), key(kInfinity), std::isnan(limit) || std::isnan(offset)};
  bool is_strict = bound.test == Test::Less;
  if (bound.has_offset) {
    const double slack = (std::fabs(limit) + std::fabs(offset)) * 0x1p-50;
    limit = limit - offset + (bound.is_lower ? -slack : slack);
    if (!(std::fabs(limit) < kInfinity)) return arc;
    is_strict = false;
  }
  if (bound.is_negated) limit = -limit;
  // The two zeros are equal, but have a key each.
  const u64 first_equal = key(limit == 0 ? -0.0 : limit);
  const u64 last_equal = key(limit == 0 ? 0.0 : limit);
  if (bound.is_lower != bound.is_negated) {
    arc.low = is_strict ? last_equal + 1 : first_equal;
  } else {
    arc.high = is_strict ? first_equal - 1 : last_equal;
  }
  arc.is_empty = arc.is_empty || arc.low > arc.high;
  return arc;
}

/// The keys of a column of the domain that meet the bound.
WARPLOG_SHARED Arc arc_of(Bound bound, Value limit, Value offset, Domain column, const Value* symbol_keys) {
  if (bound.domain == Domain::Float) return arc_of_floats(bound, same_bits<double>(limit), same_bits<double>(offset));
  const u64 key = sort_key(bound.domain, limit, symbol_keys);
  const u64 gap = bound.test == Test::LessEqual ? 0 : 1;
  Arc arc = bound.test == Test::NotEqual ? Arc{key + 1, key - 1}
            : bound.is_lower             ? Arc{key + gap, ~u64{0}, key + gap < key}
                                         : Arc{0, key - gap, key < gap};
  if (bound.domain == Domain::Symbol) return arc;
  const auto key_of_column = [&](u64 key_of_sum) {
    const u64 term = static_cast<u64>(from_sort_key(bound.domain, key_of_sum)) - static_cast<u64>(offset);
    return sort_key(column, static_cast<Value>(bound.is_negated ? 0 - term : term), nullptr);
  };
  return {key_of_column(bound.is_negated ? arc.high : arc.low), key_of_column(bound.is_negated ? arc.low : arc.high),
          arc.is_empty};
}

/// Calls `visit(low, high)`, in order, for the intervals of `within` that lie on all the arcs. `within` must not pass
/// zero.
template <class Visit>
WARPLOG_SHARED void for_each_interval(const Arc* arcs, u32 count, Arc within, Visit visit) {
  for (u64 low = within.low;;) {
    u64 high = within.high;
    bool has_moved = false;
    for (u32 at = 0; at < count; ++at) {
      const Arc arc = arcs[at];
      if (arc.is_empty) return;
      if (!arc.has(low)) {
        if (arc.low < low || arc.low > within.high) return;
        low = arc.low;
        has_moved = at > 0 || has_moved;
      }
      if (arc.high >= low) high = lesser(high, arc.high);
    }
    if (has_moved) continue;
    visit(low, high);
    if (high == within.high) return;
    low = high + 1;
  }
}

}  // namespace warplog::relational
