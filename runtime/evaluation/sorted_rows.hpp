#pragma once

#include <functional>
#include <span>

#include "frontend/program.hpp"
#include "runtime/evaluation/relation.hpp"
#include "runtime/evaluation/symbol_ranks.hpp"

namespace warplog::runtime {

/// The numbers of records vary from run to run, so an order that must not can leave them out.
enum class Records : std::uint8_t { ByNumber, Ignore };

/// Lists the rows in the order of their columns, on the back end.
Vector<relational::RowRef> sort_rows(Backend& backend, relational::RowsView rows, std::span<const Range> ranges,
                                     std::span<const frontend::Kind> kinds, SymbolRanks& ranks, SymbolOrder symbols,
                                     Records records = Records::ByNumber);

/// Receives `count` rows, one after the other. The memory is valid during the call.
using RowSink = std::function<void(std::span<const Value> values, std::uint64_t count)>;

/// Sorts on the back end, and brings the first `wanted` rows to the host a chunk at a time.
void read_sorted_rows(Backend& backend, const Relation& relation, std::span<const frontend::Kind> kinds,
                      SymbolRanks& ranks, u64 wanted, const RowSink& sink);

}  // namespace warplog::runtime
