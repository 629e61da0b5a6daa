#pragma once

#include "relational/pool.hpp"

namespace warplog::cpu {

/// Gives zeroed memory. Large blocks are mappings of their own, which the kernel fills on first use and can extend.
class HostAllocator final : public relational::Allocator {
 public:
  void* acquire(relational::u64 bytes) override;
  void* extend(void* block, relational::u64 bytes, relational::u64 new_bytes) override;
  void release(void* block, relational::u64 bytes) noexcept override;
};

relational::u64 free_memory();

}  // namespace warplog::cpu
