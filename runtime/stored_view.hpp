#pragma once

#include <cstdint>

#include "runtime/exchange/tensors.hpp"
#include "runtime/placement.hpp"

namespace warplog::runtime {

/// A view of values that lie row after row in the memory of the placement's back end.
[[nodiscard]] inline warplog::TensorView view_of_stored(const Placement& placement, int gpu, const void* data,
                                                        DataType type, std::uint64_t rows, std::uint64_t columns) {
  const bool is_on_gpu = placement.device() == Device::Gpu;
  warplog::TensorView view = view_of(data, is_on_gpu ? Location::Device : Location::Host, type, rows, columns);
  if (is_on_gpu) view.gpu = gpu;
  return view;
}

}  // namespace warplog::runtime
