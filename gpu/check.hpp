#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

namespace warplog::gpu {

/// Unless the call succeeded, throws OutOfMemory or DeviceFailure. `doing` completes "the GPU failed while …".
void check(cudaError_t result, const char* doing);

/// False if an allocation found no memory. Any other failure throws.
bool found_room(cudaError_t result);

/// For the calls that find and start the device: throws DeviceUnavailable with the cause in a user's terms.
/// `driver_version` is CUDA's number for it, or 0.
void check_start(cudaError_t result, int driver_version);
void check_capability(int major, int minor);

/// For a call made while cleaning up, which must not throw. The next `check` on this thread reports its failure.
void check_later(cudaError_t result) noexcept;

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    check_later(Destroy(handle));
  }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

}  // namespace warplog::gpu
