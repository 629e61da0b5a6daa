#include "gpu/device.hpp"

#include <fmt/format.h>

#include <atomic>
#include <limits>
#include <map>
#include <mutex>

#include "gpu/driver.hpp"
#include "gpu/kernels.hpp"
#include "relational/errors.hpp"

namespace warplog::gpu {
namespace {

/// The parent may have been inside the driver, whose locks would then never be let go.
void refuse_forked_child() {
  constexpr u32 kNobody = ~0U;
  static constinit std::atomic<u32> first_user = kNobody;
  u32 user = kNobody;
  if (!first_user.compare_exchange_strong(user, relational::fork_count()) && user != relational::fork_count())
    throw relational::DeviceUnavailable("this process was forked after its parent began to use CUDA");
}

}  // namespace

ContextScope::ContextScope(CUcontext context) noexcept {
  const cudaError_t result = driver().push_context(context);
  is_pushed_ = result == cudaSuccess;
  check_later(is_pushed_ ? cudaThreadExchangeStreamCaptureMode(&capture_mode_) : result);
}

ContextScope::~ContextScope() {
  if (!is_pushed_) return;
  check_later(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
  CUcontext ours = nullptr;
  check_later(driver().pop_context(&ours));
}

std::shared_ptr<const Device> Device::open(int number) {
  refuse_forked_child();
  // A database may still be opening while the process exits.
  static auto& mutex = *new std::mutex;
  static auto& devices = *new std::map<int, std::weak_ptr<const Device>>;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Device> device = devices[number].lock();
  if (device) return device;

  const auto opened = std::make_shared<Device>(number);
  const ContextScope scope = opened->enter();
  opened->create_pool();
  preload_loop_kernels();
  preload_job_kernels();
  devices[number] = opened;
  return opened;
}

Device::Device(int number) : number_(number) {
  int version = 0;
  check(cudaDriverGetVersion(&version), "starting");
  int count = 0;
  check_start(cudaGetDeviceCount(&count), version);
  if (number < 0 || number >= count)
    throw relational::DeviceUnavailable(
        fmt::format("there is no GPU {}: CUDA shows {}, and counts from 0", number, count));
  check_capability(attribute(cudaDevAttrComputeCapabilityMajor), attribute(cudaDevAttrComputeCapabilityMinor));
  // The runtime keeps the context from now on, so the next database opens at once.
  check_start(cudaInitDevice(number, 0, 0), version);
  check_start(driver().device(&handle_, number), version);
  check_start(driver().retain_context(&context_, handle_), version);
}

Device::~Device() {
  if (is_inherited()) return;
  if (pool_ != nullptr) {
    const ContextScope scope = enter();
    check_later(cudaMemPoolDestroy(pool_));
  }
  check_later(driver().release_context(handle_));
}

void Device::create_pool() {
  constexpr const char* kCreating = "creating a memory pool";
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, number_};
  check(cudaMemPoolCreate(&pool_, &properties), kCreating);
  u64 keep_all = std::numeric_limits<u64>::max();
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_all), kCreating);
  // Or one database might wait for another's run, to reuse its memory.
  int never = 0;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies, &never), kCreating);
}

int Device::attribute(cudaDeviceAttr name) const {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, name, number_), "starting");
  return value;
}

std::vector<CUcontext> Device::contexts_of(cudaStream_t stream) const {
  CUcontext theirs = nullptr;
  if (driver().context_of_stream(stream, &theirs) != cudaSuccess || theirs == context_) return {context_};
  if (stream != nullptr && stream != cudaStreamLegacy && stream != cudaStreamPerThread) return {theirs};
  CUdevice current = 0;
  check(driver().current_device(&current), "waiting for a stream");
  if (current != handle_) return {context_};
  return {context_, theirs};
}

}  // namespace warplog::gpu
