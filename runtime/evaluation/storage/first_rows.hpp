// The first rows of a relation in an order that a query has chosen.
#pragma once

#include <span>

#include "frontend/program.hpp"
#include "runtime/evaluation/storage/stored_relation.hpp"
#include "runtime/evaluation/storage/symbol_ranks.hpp"

namespace warplog::runtime {

struct OrderKey {
  u32 column = 0;
  bool descends = false;
};

/// Rows are ordered by these keys, of which no two have one column, and then by their other columns, ascending.
using Order = std::span<const OrderKey>;

/// Lists at least the first `wanted` rows, in order. Only the host can compare records, so if there are any, the list
/// is unsorted, and has each row that they might put among the first.
Vector<relational::RowRef> list_first_rows(Backend& backend, const StoredRelation& relation,
                                           std::span<const frontend::Kind> kinds, SymbolRanks& ranks, Order order,
                                           u64 wanted);

}  // namespace warplog::runtime
