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
  if (result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction)
    throw relational::DeviceUnavailable("this build has no code for this GPU; a release build has it for all");
  throw relational::DeviceFailure(fmt::format("the GPU failed while {}: {}",
                                              result == cudaSuccess ? "cleaning up" : doing,
                                              cudaGetErrorString(result == cudaSuccess ? earlier : result)));
}

bool found_room(cudaError_t result) {
  if (result == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    return false;
  }
  check(result, "allocating memory");
  return true;
}

void check_start(cudaError_t result, int driver_version) {
  using relational::DeviceUnavailable;
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());
  if (result == cudaErrorNoDevice) throw DeviceUnavailable("no GPU was found");
  if (driver_version == 0 || result == cudaErrorStubLibrary)
    throw DeviceUnavailable("no GPU was found: there is no NVIDIA driver");
  if (result == cudaErrorInsufficientDriver)
    throw DeviceUnavailable(fmt::format("the NVIDIA driver is too old: it has CUDA {}.{}, and warplog needs {}",
                                        driver_version / 1000, driver_version % 1000 / 10, CUDART_VERSION / 1000));
  if (result == cudaErrorDevicesUnavailable) throw DeviceUnavailable("the GPU is busy: another process has it alone");
  if (result == cudaErrorMemoryAllocation) throw DeviceUnavailable("the GPU is out of memory: others hold all of it");
  throw DeviceUnavailable(fmt::format("the GPU failed while starting: {}", cudaGetErrorString(result)));
}

void check_capability(int major, int minor) {
  if (std::pair(major, minor) >= std::pair(7, 5)) return;
  throw relational::DeviceUnavailable(
      fmt::format("the GPU is too old: its compute capability is {}.{}, and warplog needs 7.5", major, minor));
}

void check_later(cudaError_t result) noexcept {
  if (unreported == cudaSuccess) unreported = result;
}

}  // namespace warplog::gpu
