#pragma once

#include <cstdint>
#include <memory>

#include "relational/backend.hpp"

namespace warplog::gpu {

enum class Driving : std::uint8_t {
  Resident,  ///< The device turns the loop.
  FromHost,  ///< The host launches the same kernels, for profilers that cannot see into a conditional graph.
};

/// 0 if there is no usable driver.
int count_devices();

/// Makes it the calling thread's device, for libraries that look there. A failure shows when it is opened.
void select_device(int number);

/// Opens the device of that number, as CUDA counts. Throws DeviceUnavailable.
std::unique_ptr<relational::Backend> open(int number, Driving driving);

}  // namespace warplog::gpu
