#pragma once

#include <cstdint>

#include "runtime/exchange/tensors.hpp"

namespace warplog::runtime {

/// A view of values that lie row after row in the back end's memory. If that is a GPU's, `gpu` is its number.
[[nodiscard]] inline warplog::TensorView view_of_stored(const Backend& backend, int gpu, const void* data,
                                                        DataType type, std::uint64_t rows, std::uint64_t columns) {
  const bool is_on_gpu = backend.stream() != nullptr;
  warplog::TensorView view = view_of(data, is_on_gpu ? Location::Device : Location::Host, type, rows, columns);
  if (is_on_gpu) view.gpu = gpu;
  return view;
}

}  // namespace warplog::runtime
