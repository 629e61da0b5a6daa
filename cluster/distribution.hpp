#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "planner/rule.hpp"
#include "relational/partitioning.hpp"

namespace warplog::cluster {

using planner::RelationId;
using relational::Range;
using relational::u32;
using relational::u64;
using relational::Value;

/// Which ranks have which rows of one copy of a relation.
struct Distribution {
  enum class Kind : std::uint8_t {
    Split,      ///< By a hash of one column.
    Scattered,  ///< Anyhow.
    OnFirst,
    OnAll,
  };

  Kind kind = Kind::OnFirst;
  u32 column = 0;
  bool numbers_locally = false;  ///< The column holds local numbers. See HashPartitioning.
  u32 block_bits = 0;
  /// Keys that are too frequent for one rank. In a join, one side has their rows spread by all columns, and the others
  /// have copies on every rank.
  std::vector<Value> heavy_keys;
  bool copies_heavy_keys = false;

  static Distribution split_by(u32 column) { return {Kind::Split, column}; }
  static Distribution on_all() { return {Kind::OnAll}; }

  [[nodiscard]] bool is_split() const { return kind == Kind::Split; }
  [[nodiscard]] bool is_disjoint() const { return kind != Kind::OnAll && !copies_heavy_keys; }
  [[nodiscard]] relational::HashPartitioning partitioning(unsigned ranks) const { return {ranks, block_bits}; }

  /// From the ranges of a relation's values to those of what such a copy stores, and back.
  [[nodiscard]] std::vector<Range> stored_ranges(std::vector<Range> ranges, unsigned ranks) const;
  [[nodiscard]] std::vector<Range> value_ranges(std::vector<Range> ranges, unsigned ranks) const;

  auto operator<=>(const Distribution&) const = default;
};

/// Where the catalog has each copy of a relation.
using Copies = std::map<Distribution, RelationId>;

[[nodiscard]] std::string to_string(const Distribution& distribution);

}  // namespace warplog::cluster
