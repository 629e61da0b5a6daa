#pragma once

#include <cstdint>

namespace warplog {

/// What a drawing of the CUDA graph shows beyond its nodes and edges. Flags combine with `|`.
enum class GraphFlags : std::uint16_t {
  None = 0,
  Verbose = 1 << 0,  ///< All of the others.
  KernelParams = 1 << 1,
  MemcpyParams = 1 << 2,
  MemsetParams = 1 << 3,
  HostParams = 1 << 4,
  EventParams = 1 << 5,
  SemaphoreSignalParams = 1 << 6,
  SemaphoreWaitParams = 1 << 7,
  KernelAttributes = 1 << 8,
  Handles = 1 << 9,
  ConditionalParams = 1 << 10,
};

constexpr GraphFlags operator|(GraphFlags a, GraphFlags b) {
  return static_cast<GraphFlags>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

}  // namespace warplog
