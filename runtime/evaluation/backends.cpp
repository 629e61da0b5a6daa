#include "runtime/evaluation/backends.hpp"

#include <cstdlib>

#include "cpu/backend.hpp"
#ifdef WARPLOG_WITH_CUDA
#include "gpu/backend.hpp"
#endif

namespace warplog::runtime {

std::unique_ptr<relational::Backend> open_cpu(unsigned threads) { return cpu::open(threads); }

std::unique_ptr<relational::Backend> open_gpu() {
#ifdef WARPLOG_WITH_CUDA
  return gpu::open(std::getenv("WARPLOG_HOST_LOOP") == nullptr ? gpu::Driving::Resident : gpu::Driving::FromHost);
#else
  throw relational::DeviceUnavailable("this build has no GPU back end, as it was made without the CUDA Toolkit");
#endif
}

}  // namespace warplog::runtime
