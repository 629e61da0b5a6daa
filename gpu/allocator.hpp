#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <memory>

#include "gpu/device.hpp"
#include "gpu/large_block.hpp"
#include "relational/pool.hpp"

namespace warplog::gpu {

/// Small blocks come from the device's stream-ordered pool, and each large one is mapped by itself.
class DeviceAllocator final : public relational::Allocator {
 public:
  /// `flush` submits the work that has been put off, before a block moves. `reclaim` waits for the work that keeps
  /// released blocks alive.
  DeviceAllocator(const Device& device, cudaStream_t stream, std::function<void()> flush,
                  std::function<void()> reclaim);
  ~DeviceAllocator() override;

  void* acquire(u64 bytes) override;
  void* extend(void* block, u64 bytes, u64 new_bytes) override;
  /// No work that uses the block may be unfinished.
  void release(void* block, u64 bytes) noexcept override;
  void reclaim() override;
  std::optional<u64> measure_budget(u64 held) override;
  [[nodiscard]] bool is_host_memory() const override { return false; }

  /// Leaves the pool only as much idle memory as a small run takes.
  void trim();

 private:
  void* acquire_small(u64 bytes);
  void* acquire_large(u64 bytes);
  [[nodiscard]] u64 pool_attribute(cudaMemPoolAttr name) const;
  [[nodiscard]] u64 idle_bytes() const;

  const Device& device_;
  cudaStream_t stream_;
  std::function<void()> flush_;
  std::function<void()> reclaim_;
  MemoryGeometry geometry_;
  std::map<void*, LargeBlock> large_blocks_;
  /// Released, but still mapped: unmapping takes about a millisecond for each gigabyte, and mapping as long again.
  std::multimap<u64, LargeBlock> idle_blocks_;
  bool has_released_ = false;  ///< A small block, since the last trim.
};

}  // namespace warplog::gpu
