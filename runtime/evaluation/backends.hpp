#pragma once

#include <memory>

#include "relational/backend.hpp"
#include "relational/errors.hpp"

namespace warplog::runtime {

/// `threads` is 0 for all cores.
std::unique_ptr<relational::Backend> open_cpu(unsigned threads);

/// What `threads` comes to.
unsigned count_threads(unsigned threads);

/// False if `open_gpu` is sure to be quick, as there is no sign of a driver.
bool may_have_gpu();

int count_gpus();
/// Makes it the calling thread's CUDA device.
void select_gpu(int number);

/// Throws DeviceUnavailable, also in a build without CUDA. The first call in a process takes some tenths of a second.
/// The back end may then be used from any one thread at a time.
std::unique_ptr<relational::Backend> open_gpu(int number = 0);

}  // namespace warplog::runtime
