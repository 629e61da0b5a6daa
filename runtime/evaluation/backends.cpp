#include "runtime/evaluation/backends.hpp"

#include <unistd.h>

#include <cstdlib>

#include "cpu/backend.hpp"
#ifdef WARPLOG_WITH_CUDA
#include "gpu/backend.hpp"
#endif

namespace warplog::runtime {

std::unique_ptr<relational::Backend> open_cpu(unsigned threads) { return cpu::open(threads); }

unsigned count_threads(unsigned threads) { return threads == 0 ? cpu::usable_cores() : threads; }

bool may_have_gpu() {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  // The second is the device of WSL.
  return (visible == nullptr || *visible != '\0') &&
         (access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0);
}

int count_gpus() {
#ifdef WARPLOG_WITH_CUDA
  if (may_have_gpu()) return gpu::count_devices();
#endif
  return 0;
}

void select_gpu([[maybe_unused]] int number) {
#ifdef WARPLOG_WITH_CUDA
  gpu::select_device(number);
#endif
}

std::unique_ptr<relational::Backend> open_gpu([[maybe_unused]] int number) {
#ifdef WARPLOG_WITH_CUDA
  // compute-sanitizer sets the second, and would crash on a conditional graph.
  const bool from_host =
      std::getenv("WARPLOG_HOST_LOOP") != nullptr || std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr;
  return gpu::open(number, from_host ? gpu::Driving::FromHost : gpu::Driving::Resident);
#else
  throw relational::DeviceUnavailable("this build has no GPU back end: it was made without the CUDA Toolkit");
#endif
}

}  // namespace warplog::runtime
