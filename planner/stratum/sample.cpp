#include "planner/stratum/sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace warplog::planner {
namespace {

/// How often each hash stands, at its first place. Sorting them would be most of the cost of planning.
std::vector<u32> count_equal(const std::vector<u64>& hashes) {
  struct Slot {
    std::uint16_t first = 0;  ///< Where its hash first stands, from 1.
  };
  std::vector<Slot> slots(std::bit_ceil(4 * hashes.size()));
  std::vector<u32> counts(hashes.size());
  for (std::size_t at = 0; at < hashes.size(); ++at) {
    u64 slot = relational::scale(hashes[at], slots.size());
    while (slots[slot].first != 0 && hashes[slots[slot].first - 1] != hashes[at])
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot].first == 0) slots[slot].first = static_cast<std::uint16_t>(at + 1);
    ++counts[slots[slot].first - 1];
  }
  return counts;
}

}  // namespace

std::vector<u64> Sample::choose_rows(u64 rows) {
  constexpr u64 kMostWanted = 4096;
  // Evenly spaced rows would miss the runs of a sorted relation. These gaps are those of tossing a coin for each row.
  static const std::vector<double> gaps = [] {
    std::vector<double> exponential(2 * kMostWanted);
    for (u64 draw = 0; draw < exponential.size(); ++draw)
      exponential[draw] =
          -std::log(std::ldexp(static_cast<double>(relational::mix(relational::mix(draw + 1)) >> 11 | 1), -53));
    return exponential;
  }();
  const auto wanted = std::clamp<u64>(static_cast<u64>(4 * std::sqrt(rows)), 256, kMostWanted);
  const double scale = rows <= wanted ? 0 : -1 / std::log1p(-static_cast<double>(wanted) / static_cast<double>(rows));
  std::vector<u64> chosen;
  chosen.reserve(std::min(rows, wanted + wanted / 4));
  for (u64 row = 0; (row += static_cast<u64>(gaps[chosen.size() % gaps.size()] * scale)) < rows; ++row)
    chosen.push_back(row);
  return chosen;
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
  const std::vector<u32> counts = count_equal(hashes);
  const double seen = drawn - static_cast<double>(std::ranges::count(counts, 0U));
  const auto seen_once = static_cast<double>(std::ranges::count(counts, 1U));
  const auto seen_twice = static_cast<double>(std::ranges::count(counts, 2U));
  const double ordered_pairs =
      static_cast<double>(std::inner_product(counts.begin(), counts.end(), counts.begin(), u64{0})) - drawn;
  // Chao's estimate of the keys not seen, in its form for drawing without replacement.
  const double unseen = drawn_ == rows_ || seen_once == 0
                            ? 0
                            : seen_once * seen_once / (2 * seen_twice + seen_once * drawn / (rows - drawn));
  const double mean_run = 1 + ordered_pairs * (rows - 1) / (drawn * (drawn - 1));
  return spreads_[columns] = {std::min(seen + unseen, rows), rows / mean_run};
}

double Sample::selectivity(const Atom& atom) const {
  if (drawn_ == 0 || std::ranges::none_of(atom.terms, &Term::is_constant)) return 1;
  std::vector<std::pair<std::size_t, Value>> constants;
  for (std::size_t column = 0; column < arity_; ++column)
    if (atom.terms[column].is_constant()) constants.emplace_back(column, atom.terms[column].value);
  // Queries may bring new constants without end.
  if (constexpr std::size_t kMostKept = 1024; selectivities_.size() > kMostKept) selectivities_.clear();
  const auto [share, is_new] = selectivities_.try_emplace(constants);
  if (!is_new) return share->second;
  double matches = 0;
  for (u64 row = 0; row < drawn_; ++row) {
    const auto stands = [&](const auto& constant) { return values_[row * arity_ + constant.first] == constant.second; };
    matches += std::ranges::all_of(constants, stands) ? 1 : 0;
  }
  return share->second = std::max(matches, 0.5) / static_cast<double>(drawn_);
}

}  // namespace warplog::planner
