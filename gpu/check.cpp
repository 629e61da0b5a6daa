#include "gpu/check.hpp"

#include <fmt/format.h>

#include <utility>

#include "relational/errors.hpp"

namespace warplog::gpu {
namespace {

thread_local cudaError_t unreported = cudaSuccess;

}  // namespace

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess && unreported == cudaSuccess) return;
  const cudaError_t earlier = std::exchange(unreported, cudaSuccess);
  // The runtime would report this error again after the next launch.
  static_cast<void>(cudaGetLastError());
  if (result == cudaErrorMemoryAllocation)
    throw relational::OutOfMemory(fmt::format("the GPU ran out of memory while {}", doing));
  throw relational::DeviceFailure(fmt::format("the GPU failed while {}: {}",
                                              result == cudaSuccess ? "cleaning up" : doing,
                                              cudaGetErrorString(result == cudaSuccess ? earlier : result)));
}

void check_later(cudaError_t result) noexcept {
  if (unreported == cudaSuccess) unreported = result;
}

}  // namespace warplog::gpu
