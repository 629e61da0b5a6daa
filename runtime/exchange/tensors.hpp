#pragma once

#include <optional>
#include <span>

#include "frontend/program.hpp"
#include "runtime/evaluation/storage/fact_list.hpp"
#include "warplog/tensor.hpp"
#include "warplog/value.hpp"

namespace warplog::runtime {

/// None unless the columns are numeric, and of one type.
[[nodiscard]] std::optional<DataType> data_type_of(std::span<const Column> columns);
/// Throws UsageError instead.
[[nodiscard]] DataType require_data_type(std::span<const Column> columns);

/// Of values that stand row after row.
[[nodiscard]] TensorView view_of(const void* data, Location location, DataType type, u64 rows, u64 columns);

/// Appends the tensors' columns, side by side, to a list of the relation's facts. `gpu` is the back end's, if it has
/// one. Throws InputError.
void append_tensors(std::span<const TensorView> tensors, const frontend::Relation& relation, Backend& backend, int gpu,
                    FactList& list);

}  // namespace warplog::runtime
