// The values of range(start, end, step), any of which can be had without those before it.
#pragma once

#include <cmath>

#include "relational/scalar.hpp"

namespace warplog::relational {

/// Keeps the sum of a batch's lengths within 64 bits. No run gets that far.
constexpr u64 kLongestSequence = u64{1} << 54;

struct FloatWalk {
  double value;
  u64 steps;
};

/// Adds `step` to `start`, rounding each time, until it has taken `most` steps, reaches `end` or stops moving.
/// Between two powers of two every step but the first rounds alike, so it takes those all at once.
WARPLOG_SHARED_COLD FloatWalk walk_floats(double start, double end, double step, u64 most) {
  const auto binade = [](double number) { return same_bits<u64>(number) >> 52; };
  FloatWalk walk{start, 0};
  u32 steps_in_binade = 0;
  while (walk.steps < most && (step > 0 ? walk.value < end : walk.value > end)) {
    const double next = walk.value + step;
    const double stride = next - walk.value;
    steps_in_binade = binade(next) == binade(walk.value) ? steps_in_binade + 1 : 0;
    walk = {next, walk.steps + 1};
    if (stride == 0 || std::isnan(stride)) break;
    if (steps_in_binade < 2) continue;
    const u64 edge = binade(next) + ((next > 0) == (step > 0) ? 1 : 0);
    const double room = lesser((same_bits<double>(edge << 52) - next) / stride, (end - next) / stride) - 2;
    const u64 leap = room < 1 ? 0 : lesser(static_cast<u64>(lesser(room, 0x1p52)), most - walk.steps);
    walk = {next + static_cast<double>(leap) * stride, walk.steps + leap};
  }
  return walk;
}

struct Sequence {
  Domain domain;
  Value start;
  Value end;
  Value step;
  bool descends;

  /// Without a step, it goes towards its end by ones.
  WARPLOG_SHARED static Sequence of(Domain domain, Value start, Value end, const Value* step) {
    const bool backwards = holds(Test::Less, domain, end, start, nullptr);
    if (step != nullptr) return {domain, start, end, *step, domain == Domain::Signed && *step < 0};
    const Value unit = backwards ? -1 : 1;
    return {domain, start, end, domain == Domain::Float ? same_bits<Value>(static_cast<double>(unit)) : unit,
            backwards};
  }

  [[nodiscard]] WARPLOG_SHARED u64 length() const {
    if (holds(Test::Equal, domain, step, 0, nullptr)) return holds(Test::NotEqual, domain, start, end, nullptr) ? 1 : 0;
    if (domain == Domain::Float) return walk(kLongestSequence).steps;
    const u64 from = sort_key(domain, descends ? end : start, nullptr);
    const u64 to = sort_key(domain, descends ? start : end, nullptr);
    const u64 stride = descends ? 0 - static_cast<u64>(step) : static_cast<u64>(step);
    return from < to ? lesser(quotient(to - from - 1, stride, false) + 1, kLongestSequence) : 0;
  }

  /// For integers.
  [[nodiscard]] WARPLOG_SHARED bool has(Value value) const {
    if (step == 0) return value == start && start != end;
    const auto precedes = [&](Value a, Value b) {
      return holds(Test::Less, domain, descends ? b : a, descends ? a : b, nullptr);
    };
    const u64 distance = static_cast<u64>(descends ? start : value) - static_cast<u64>(descends ? value : start);
    const u64 stride = descends ? 0 - static_cast<u64>(step) : static_cast<u64>(step);
    return !precedes(value, start) && precedes(value, end) && quotient(distance, stride, false) * stride == distance;
  }

  [[nodiscard]] WARPLOG_SHARED Value at(u64 position) const {
    if (domain == Domain::Float) return same_bits<Value>(walk(position).value);
    return static_cast<Value>(static_cast<u64>(start) + position * static_cast<u64>(step));
  }

 private:
  [[nodiscard]] WARPLOG_SHARED FloatWalk walk(u64 most) const {
    return walk_floats(same_bits<double>(start), same_bits<double>(end), same_bits<double>(step), most);
  }
};

}  // namespace warplog::relational
