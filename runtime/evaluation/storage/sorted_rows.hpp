#pragma once

#include <span>

#include "frontend/program.hpp"
#include "runtime/evaluation/storage/storage_context.hpp"
#include "runtime/evaluation/storage/symbol_ranks.hpp"

namespace warplog::runtime {

/// The numbers of records vary from run to run, so an order that must not can leave them out.
enum class Records : std::uint8_t { ByNumber, Ignore };

/// How a column with these values sorts. A symbol's key is its rank, which is less than `symbols`.
relational::SortColumn sort_column(relational::Domain domain, Range range, u64 symbols);

/// Lists the rows in the order of their columns, on the back end.
Vector<relational::RowRef> sort_rows(Backend& backend, relational::RowsView rows, std::span<const Range> ranges,
                                     std::span<const frontend::Kind> kinds, SymbolRanks& ranks, SymbolOrder symbols,
                                     Records records = Records::ByNumber);

}  // namespace warplog::runtime
