// Values that rules only copy and compare for equality can be replaced by small numbers, which makes rows narrow and
// lets sets be bitmaps.
#pragma once

#include <compare>
#include <vector>

#include "planner/stratum/statistics.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

struct ColumnRef {
  RelationId relation = 0;
  u32 column = 0;

  auto operator<=>(const ColumnRef&) const = default;
};

/// Columns between which values flow, and which get all their values from given facts.
using IdentifierClass = std::vector<ColumnRef>;

/// Those that a recursive relation of several columns has a part in, as elsewhere numbering would not be repaid.
std::vector<IdentifierClass> find_identifiers(const frontend::Program& program);

/// Judges by the given facts, which for relation `r` are in relation `first_given + r`.
bool is_sparse(const IdentifierClass& identifiers, RelationId first_given, Statistics& statistics,
               const Tuning& tuning);

}  // namespace warplog::planner
