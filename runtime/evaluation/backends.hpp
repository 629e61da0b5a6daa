#pragma once

#include <memory>

#include "relational/backend.hpp"
#include "relational/errors.hpp"

namespace warplog::runtime {

/// `threads` is 0 for all cores.
std::unique_ptr<relational::Backend> open_cpu(unsigned threads);

/// Throws DeviceUnavailable, also in a build without CUDA. The first call in a process takes some tenths of a second.
/// The back end may then be used from any one thread at a time.
std::unique_ptr<relational::Backend> open_gpu();

}  // namespace warplog::runtime
