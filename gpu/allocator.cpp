#include "gpu/allocator.hpp"

#include <algorithm>
#include <utility>

#include "gpu/check.hpp"

namespace warplog::gpu {
namespace {

constexpr u64 kLeastLargeBlock = u64{32} << 20;
constexpr u64 kMostIdleBytes = u64{128} << 20;

}  // namespace

DeviceAllocator::DeviceAllocator(const Device& device, cudaStream_t stream, std::function<void()> flush,
                                 std::function<void()> reclaim)
    : device_(device), stream_(stream), flush_(std::move(flush)), reclaim_(std::move(reclaim)), geometry_(device) {}

DeviceAllocator::~DeviceAllocator() {
  const ContextScope scope = device_.enter();
  check_later(cudaStreamSynchronize(stream_));
  idle_blocks_.clear();
  check_later(cudaMemPoolTrimTo(device_.pool(), 0));
}

void* DeviceAllocator::acquire(u64 bytes) {
  const ContextScope scope = device_.enter();
  const auto attempt = [&] { return bytes < kLeastLargeBlock ? acquire_small(bytes) : acquire_large(bytes); };
  if (void* const block = attempt()) return block;
  reclaim();
  return attempt();
}

void* DeviceAllocator::extend(void* block, u64 bytes, u64 new_bytes) {
  if (bytes < kLeastLargeBlock) return nullptr;
  const ContextScope scope = device_.enter();
  flush_();
  idle_blocks_.clear();
  LargeBlock& large = large_blocks_.at(block);
  if (!large.grow(new_bytes, stream_)) {
    reclaim();
    if (!large.grow(new_bytes, stream_)) return nullptr;
  }
  auto entry = large_blocks_.extract(block);
  entry.key() = entry.mapped().address();
  return large_blocks_.insert(std::move(entry)).position->first;
}

void DeviceAllocator::release(void* block, u64 bytes) noexcept {
  const ContextScope scope = device_.enter();
  if (bytes < kLeastLargeBlock) {
    check_later(cudaFreeAsync(block, stream_));
    has_released_ = true;
  } else {
    auto entry = large_blocks_.extract(block);
    idle_blocks_.emplace(bytes, std::move(entry.mapped()));
  }
}

void DeviceAllocator::reclaim() {
  const ContextScope scope = device_.enter();
  reclaim_();
  idle_blocks_.clear();
  check(cudaStreamSynchronize(stream_), "freeing memory");
  check(cudaMemPoolTrimTo(device_.pool(), 0), "freeing memory");
}

std::optional<u64> DeviceAllocator::measure_budget(u64 held) {
  const ContextScope scope = device_.enter();
  u64 free_bytes = 0;
  u64 total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "measuring its memory");
  for (const auto& [bytes, block] : idle_blocks_) free_bytes += bytes;
  return held + free_bytes + idle_bytes();
}

void DeviceAllocator::trim() {
  const ContextScope scope = device_.enter();
  idle_blocks_.clear();
  if (!std::exchange(has_released_, false) || idle_bytes() <= kMostIdleBytes) return;
  check(cudaStreamSynchronize(stream_), "freeing memory");
  check(cudaMemPoolTrimTo(device_.pool(), pool_attribute(cudaMemPoolAttrUsedMemCurrent) + kMostIdleBytes),
        "freeing memory");
}

u64 DeviceAllocator::pool_attribute(cudaMemPoolAttr name) const {
  u64 value = 0;
  check(cudaMemPoolGetAttribute(device_.pool(), name, &value), "measuring its memory");
  return value;
}

u64 DeviceAllocator::idle_bytes() const {
  // Another database may allocate between the two.
  const u64 used = pool_attribute(cudaMemPoolAttrUsedMemCurrent);
  return std::max(pool_attribute(cudaMemPoolAttrReservedMemCurrent), used) - used;
}

void* DeviceAllocator::acquire_small(u64 bytes) {
  void* block = nullptr;
  return found_room(cudaMallocFromPoolAsync(&block, bytes, device_.pool(), stream_)) ? block : nullptr;
}

void* DeviceAllocator::acquire_large(u64 bytes) {
  const auto idle = idle_blocks_.lower_bound(bytes);
  const bool is_reused = idle != idle_blocks_.end() && idle->first <= bytes + bytes / 8;
  LargeBlock block = is_reused ? std::move(idle_blocks_.extract(idle).mapped()) : LargeBlock(geometry_);
  // The pool does not count idle blocks, so they go before more memory is taken.
  if (!is_reused) idle_blocks_.clear();
  if (!block.grow(bytes, stream_)) return nullptr;
  void* const address = block.address();
  large_blocks_.emplace(address, std::move(block));
  return address;
}

}  // namespace warplog::gpu
