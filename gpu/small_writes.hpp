#pragma once

#include <cstddef>
#include <cstring>

#include "gpu/queue.hpp"

namespace warplog::gpu {

/// Small uploads and clearings that one kernel carries out together, from its arguments. A call of the driver for each
/// would take most of the time that creating a relation does.
struct SmallWrites {
  static constexpr u32 kMostWrites = 64;
  static constexpr u32 kMostUploadBytes = 512;
  static constexpr u32 kMostClearedBytes = 1 << 18;
  static constexpr u32 kZeros = ~0U;

  struct Write {
    std::byte* to;
    u32 bytes;
    u32 from;  ///< Where its bytes begin in `data`, or kZeros.
  };

  u32 count = 0;
  u32 used = 0;
  Write writes[kMostWrites];
  std::byte data[2048];

  /// `from` is null for zeros. Returns false if it does not fit, or overlaps an earlier write.
  bool add(void* address, const void* from, u32 bytes) {
    auto* const to = static_cast<std::byte*>(address);
    if (count == kMostWrites || (from != nullptr && used + bytes > sizeof data)) return false;
    for (u32 at = 0; at < count; ++at)
      if (to < writes[at].to + writes[at].bytes && writes[at].to < to + bytes) return false;
    writes[count++] = {to, bytes, from == nullptr ? kZeros : used};
    if (from == nullptr) return true;
    std::memcpy(data + used, from, bytes);
    used += bytes;
    return true;
  }
};

void enqueue_writes(const EnqueueToken& token, const SmallWrites& writes);

}  // namespace warplog::gpu
