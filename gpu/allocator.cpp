#include "gpu/allocator.hpp"

#include <cuda.h>

#include <limits>
#include <utility>

namespace warplog::gpu {
namespace {

constexpr u64 kLeastLargeBlock = u64{32} << 20;

/// A function of the driver. It is looked up, not linked, so that the program starts on a machine without one.
template <class Signature>
class DriverFunction {
 public:
  explicit DriverFunction(const char* name) {
    check(cudaGetDriverEntryPointByVersion(name, &address_, CUDA_VERSION, cudaEnableDefault), "finding its driver");
    if (address_ == nullptr) check(cudaErrorSymbolNotFound, "finding its driver");
  }

  /// The runtime numbers its errors as the driver does.
  template <class... Arguments>
  [[nodiscard]] cudaError_t operator()(Arguments... arguments) const {
    return static_cast<cudaError_t>(reinterpret_cast<Signature*>(address_)(arguments...));
  }

 private:
  void* address_ = nullptr;
};

struct Driver {
  DriverFunction<decltype(cuMemGetAllocationGranularity)> granularity{"cuMemGetAllocationGranularity"};
  DriverFunction<decltype(cuMemAddressReserve)> reserve{"cuMemAddressReserve"};
  DriverFunction<decltype(cuMemAddressFree)> unreserve{"cuMemAddressFree"};
  DriverFunction<decltype(cuMemCreate)> create{"cuMemCreate"};
  DriverFunction<decltype(cuMemRelease)> release{"cuMemRelease"};
  DriverFunction<decltype(cuMemMap)> map{"cuMemMap"};
  DriverFunction<decltype(cuMemUnmap)> unmap{"cuMemUnmap"};
  DriverFunction<decltype(cuMemSetAccess)> set_access{"cuMemSetAccess"};
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

CUmemAllocationProp device_memory() {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  return properties;
}

/// False if the call found no memory. Any other failure throws.
bool found_room(cudaError_t result) {
  if (result == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    return false;
  }
  check(result, "allocating memory");
  return true;
}

}  // namespace

DeviceAllocator::DeviceAllocator(cudaStream_t stream, u64 device_bytes, std::function<void()> reclaim)
    : stream_(stream), reclaim_(std::move(reclaim)) {
  cudaMemPoolProps pool_properties{};
  pool_properties.allocType = cudaMemAllocationTypePinned;
  pool_properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &pool_properties), "creating a memory pool");
  small_blocks_.reset(pool);
  u64 keep_all = std::numeric_limits<u64>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all), "creating a memory pool");

  const CUmemAllocationProp properties = device_memory();
  check(driver().granularity(&granularity_, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM), "describing its memory");
  address_range_ = relational::divide_up(device_bytes, granularity_) * granularity_;
}

void* DeviceAllocator::acquire(u64 bytes) {
  const auto attempt = [&] { return bytes < kLeastLargeBlock ? acquire_small(bytes) : acquire_large(bytes); };
  if (void* const block = attempt()) return block;
  reclaim();
  return attempt();
}

void* DeviceAllocator::extend(void* block, u64 bytes, u64 new_bytes) {
  if (bytes < kLeastLargeBlock) return nullptr;
  if (map_up_to(block, new_bytes)) return block;
  reclaim();
  return map_up_to(block, new_bytes) ? block : nullptr;
}

void DeviceAllocator::release(void* block, u64 bytes) noexcept {
  if (bytes < kLeastLargeBlock) {
    check_later(cudaFreeAsync(block, stream_));
    return;
  }
  const auto base = reinterpret_cast<CUdeviceptr>(block);
  const auto mappings = mapping_ends_.extract(block);
  u64 begin = 0;
  for (const u64 end : mappings.mapped()) {
    check_later(driver().unmap(base + begin, end - begin));
    begin = end;
  }
  check_later(driver().unreserve(base, address_range_));
}

void DeviceAllocator::reclaim() {
  reclaim_();
  check(cudaStreamSynchronize(stream_), "freeing memory");
  check(cudaMemPoolTrimTo(small_blocks_.get(), 0), "freeing memory");
}

void* DeviceAllocator::acquire_small(u64 bytes) {
  void* block = nullptr;
  return found_room(cudaMallocFromPoolAsync(&block, bytes, small_blocks_.get(), stream_)) ? block : nullptr;
}

void* DeviceAllocator::acquire_large(u64 bytes) {
  CUdeviceptr base = 0;
  if (!found_room(driver().reserve(&base, address_range_, 0, 0, 0))) return nullptr;
  void* const block = reinterpret_cast<void*>(base);
  mapping_ends_.try_emplace(block);
  if (map_up_to(block, bytes)) return block;
  release(block, bytes);
  return nullptr;
}

bool DeviceAllocator::map_up_to(void* block, u64 bytes) {
  std::vector<u64>& ends = mapping_ends_.at(block);
  const u64 begin = ends.empty() ? 0 : ends.back();
  const u64 end = relational::divide_up(bytes, granularity_) * granularity_;
  if (end <= begin) return true;

  const CUmemAllocationProp properties = device_memory();
  CUmemGenericAllocationHandle memory = 0;
  if (end > address_range_ || !found_room(driver().create(&memory, end - begin, &properties, 0))) return false;
  const CUdeviceptr address = reinterpret_cast<CUdeviceptr>(block) + begin;
  const cudaError_t mapped = driver().map(address, end - begin, 0, memory, 0);
  // From here on the mapping alone keeps the memory.
  check(driver().release(memory), "mapping memory");
  if (!found_room(mapped)) return false;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  if (!found_room(driver().set_access(address, end - begin, &access, 1))) {
    check(driver().unmap(address, end - begin), "mapping memory");
    return false;
  }
  ends.push_back(end);
  return true;
}

}  // namespace warplog::gpu
