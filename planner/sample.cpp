#include "planner/sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warplog::planner {
namespace {

/// How often each hash stands, in no order and with zeros between. Sorting them would be most of the cost of planning.
std::vector<u32> count_equal(const std::vector<u64>& hashes) {
  std::vector<u64> slots(std::bit_ceil(2 * hashes.size()));
  std::vector<u32> counts(slots.size());
  for (const u64 hash : hashes) {
    u64 slot = relational::scale(hash, slots.size());
    while (counts[slot] != 0 && slots[slot] != hash) slot = (slot + 1) & (slots.size() - 1);
    slots[slot] = hash;
    ++counts[slot];
  }
  return counts;
}

}  // namespace

std::vector<u64> Sample::choose_rows(u64 rows) {
  const auto wanted = std::clamp<u64>(static_cast<u64>(4 * std::sqrt(rows)), 256, 4096);
  std::vector<u64> chosen;
  // Evenly spaced rows would miss the runs of a sorted relation. These gaps are those of tossing a coin for each row.
  const double log_of_miss = rows <= wanted ? 0 : std::log1p(-static_cast<double>(wanted) / static_cast<double>(rows));
  for (u64 row = 0;; ++row) {
    const double chance = std::ldexp(static_cast<double>(relational::mix(relational::mix(row + 1)) >> 11 | 1), -53);
    if (rows > wanted) row += static_cast<u64>(std::log(chance) / log_of_miss);
    if (row >= rows) return chosen;
    chosen.push_back(row);
  }
}

Spread Sample::spread(ColumnSet columns) const {
  const auto rows = static_cast<double>(rows_);
  const auto drawn = static_cast<double>(drawn_);
  if (columns == 0 || drawn_ < 2) return {};
  if (columns == all_columns(arity_)) return {rows, rows};
  if (const auto known = spreads_.find(columns); known != spreads_.end()) return known->second;

  std::vector<u64> hashes(drawn_);
  for (std::size_t column = 0; column < arity_; ++column) {
    if ((columns & column_bit(column)) == 0) continue;
    for (u64 row = 0; row < drawn_; ++row)
      hashes[row] = relational::mix(relational::mix(hashes[row]) + static_cast<u64>(values_[row * arity_ + column]));
  }
  double seen = 0;
  double seen_once = 0;
  double seen_twice = 0;
  double ordered_pairs = 0;
  for (const u32 count : count_equal(hashes)) {
    if (count == 0) continue;
    const auto length = static_cast<double>(count);
    seen += 1;
    seen_once += length == 1 ? 1 : 0;
    seen_twice += length == 2 ? 1 : 0;
    ordered_pairs += length * (length - 1);
  }
  // Chao's estimate of the keys not seen, in its form for drawing without replacement.
  const double unseen = drawn_ == rows_ || seen_once == 0
                            ? 0
                            : seen_once * seen_once / (2 * seen_twice + seen_once * drawn / (rows - drawn));
  const double mean_run = 1 + ordered_pairs * (rows - 1) / (drawn * (drawn - 1));
  return spreads_[columns] = {std::min(seen + unseen, rows), rows / mean_run};
}

double Sample::selectivity(const Atom& atom) const {
  if (drawn_ == 0 || std::ranges::none_of(atom.terms, &Term::is_constant)) return 1;
  double matches = 0;
  for (u64 row = 0; row < drawn_; ++row) {
    bool match = true;
    for (std::size_t column = 0; column < arity_ && match; ++column)
      match = !atom.terms[column].is_constant() || atom.terms[column].value == values_[row * arity_ + column];
    matches += match ? 1 : 0;
  }
  return std::max(matches, 0.5) / static_cast<double>(drawn_);
}

}  // namespace warplog::planner
