#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <vector>

#include "gpu/check.hpp"
#include "relational/pool.hpp"

namespace warplog::gpu {

using relational::u64;

/// Small blocks share one of CUDA's stream-ordered pools. A large one has an address range as long as the device's
/// memory, and grows by mapping more behind it, which costs a twentieth of allocating and copying.
class DeviceAllocator final : public relational::Allocator {
 public:
  /// `reclaim` waits for the work that keeps released blocks alive.
  DeviceAllocator(cudaStream_t stream, u64 device_bytes, std::function<void()> reclaim);

  void* acquire(u64 bytes) override;
  void* extend(void* block, u64 bytes, u64 new_bytes) override;
  /// No work that uses the block may be unfinished.
  void release(void* block, u64 bytes) noexcept override;
  void reclaim() override;

 private:
  void* acquire_small(u64 bytes);
  void* acquire_large(u64 bytes);
  bool map_up_to(void* block, u64 bytes);

  cudaStream_t stream_;
  std::function<void()> reclaim_;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> small_blocks_;
  u64 granularity_ = 0;
  u64 address_range_ = 0;
  std::map<void*, std::vector<u64>> mapping_ends_;  ///< Of each large block.
};

}  // namespace warplog::gpu
