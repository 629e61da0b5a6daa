#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "warplog/export.hpp"

namespace warplog {

enum class Location : std::uint8_t { Host, Device };

enum class DataType : std::uint8_t { Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float32, Float64 };

/// A matrix of numbers in someone else's memory. One column is a matrix of width 1.
struct TensorView {
  const void* data = nullptr;
  Location location = Location::Host;
  DataType type = DataType::Int64;
  std::array<std::int64_t, 2> shape{};    ///< Rows, then columns.
  std::array<std::int64_t, 2> strides{};  ///< In elements.
  /// On a device, the `cudaStream_t` after whose present work the data is ready. Null is the legacy default stream.
  void* stream = nullptr;
  int gpu = 0;  ///< On a device: which one, as CUDA numbers them.
};

/// A snapshot that no later run changes, and that outlives its database. It is complete, so any stream may read it.
struct Tensor {
  TensorView view;
  std::shared_ptr<const void> owner;  ///< The memory goes with the last copy, on any thread.
};

/// A copy in memory of its own, row after row: on the host, or on the GPU where the tensor is. Throws MemoryError or,
/// for a tensor that would go to a GPU or that has gaps on one, UsageError.
[[nodiscard]] WARPLOG_API Tensor copy(const Tensor& tensor, Location to);

}  // namespace warplog
