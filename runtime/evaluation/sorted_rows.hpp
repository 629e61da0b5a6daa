#pragma once

#include <span>

#include "runtime/evaluation/evaluator.hpp"
#include "runtime/evaluation/relation.hpp"
#include "runtime/evaluation/symbol_ranks.hpp"

namespace warplog::runtime {

/// Sorts on the back end, and brings the rows to the host a chunk at a time.
void read_sorted_rows(Backend& backend, const Relation& relation, std::span<const frontend::Kind> kinds,
                      SymbolRanks& ranks, const Evaluator::RowSink& sink);

}  // namespace warplog::runtime
