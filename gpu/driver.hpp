// The driver's functions. They are looked up, not linked, so that a program starts on a machine without one.
#pragma once

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include "gpu/check.hpp"

namespace warplog::gpu {

/// A name's signature depends on the version that is asked for.
template <class Pointer>
class DriverFunction {
 public:
  DriverFunction(const char* name, unsigned version) {
    check(cudaGetDriverEntryPointByVersion(name, &address_, version, cudaEnableLegacyStream), "finding its driver");
    if (address_ == nullptr) check(cudaErrorSymbolNotFound, "finding its driver");
  }

  /// The runtime numbers its errors as the driver does.
  template <class... Arguments>
  [[nodiscard]] cudaError_t operator()(Arguments... arguments) const {
    return static_cast<cudaError_t>(reinterpret_cast<Pointer>(address_)(arguments...));
  }

 private:
  void* address_ = nullptr;
};

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the member.
#define WARPLOG_DRIVER_FUNCTION(member, name, version) \
  DriverFunction<PFN_##name##_v##version> member { #name, version }
// NOLINTEND(bugprone-macro-parentheses)

struct Driver {
  WARPLOG_DRIVER_FUNCTION(device, cuDeviceGet, 2000);
  WARPLOG_DRIVER_FUNCTION(retain_context, cuDevicePrimaryCtxRetain, 7000);
  WARPLOG_DRIVER_FUNCTION(release_context, cuDevicePrimaryCtxRelease, 11000);
  WARPLOG_DRIVER_FUNCTION(push_context, cuCtxPushCurrent, 4000);
  WARPLOG_DRIVER_FUNCTION(pop_context, cuCtxPopCurrent, 4000);
  WARPLOG_DRIVER_FUNCTION(current_device, cuCtxGetDevice, 2000);
  WARPLOG_DRIVER_FUNCTION(context_of_stream, cuStreamGetCtx, 9020);
  WARPLOG_DRIVER_FUNCTION(granularity, cuMemGetAllocationGranularity, 10020);
  WARPLOG_DRIVER_FUNCTION(reserve, cuMemAddressReserve, 10020);
  WARPLOG_DRIVER_FUNCTION(unreserve, cuMemAddressFree, 10020);
  WARPLOG_DRIVER_FUNCTION(create, cuMemCreate, 10020);
  WARPLOG_DRIVER_FUNCTION(release, cuMemRelease, 10020);
  WARPLOG_DRIVER_FUNCTION(map, cuMemMap, 10020);
  WARPLOG_DRIVER_FUNCTION(unmap, cuMemUnmap, 10020);
  WARPLOG_DRIVER_FUNCTION(set_access, cuMemSetAccess, 10020);
};

#undef WARPLOG_DRIVER_FUNCTION

inline const Driver& driver() {
  static const Driver functions;
  return functions;
}

}  // namespace warplog::gpu
