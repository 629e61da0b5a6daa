// Brings a relation's rows to the host, in chunks that the free memory can hold.
#pragma once

#include <functional>
#include <span>

#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

/// Receives `count` rows, one after the other. The memory is valid during the call.
using RowSink = std::function<void(std::span<const Value> values, std::uint64_t count)>;

// The rows of these two are on the catalog's back end.

void read_log(Catalog& catalog, relational::RowsView rows, const RowSink& sink);
void read_listed(Catalog& catalog, relational::RowsView rows, relational::VectorView<relational::RowRef> list,
                 const RowSink& sink);

/// Whether the device could sort a relation that it holds, with the ranks of so many symbols.
[[nodiscard]] bool has_room_to_sort(const Catalog& catalog, RelationId id, u64 symbols);

/// In the order of their columns: numbers by value, symbols by text, and records by their numbers. A relation that has
/// been spilled goes through the device in slices.
void read_sorted(Catalog& catalog, RelationId id, const RowSink& sink);

}  // namespace warplog::runtime
