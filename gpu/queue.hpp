// The one door through which work reaches the device.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "relational/pool.hpp"

namespace warplog::gpu {

using relational::u32;
using relational::u64;

/// Proof that work was admitted. Whatever submits a kernel, a copy or a graph takes one, and has no other way to the
/// stream. Using it after its admission has ended throws std::logic_error.
class EnqueueToken {
 public:
  EnqueueToken(const EnqueueToken&) = delete;
  EnqueueToken& operator=(const EnqueueToken&) = delete;
  ~EnqueueToken() = default;

  [[nodiscard]] cudaStream_t stream() const;
  /// The temporary memory that the admission asked for.
  [[nodiscard]] void* scratch() const;

 private:
  friend class Queue;
  EnqueueToken() = default;
  void require_admitted() const;

  bool admitted_ = false;
  cudaStream_t stream_ = nullptr;
  void* scratch_ = nullptr;
};

struct Admission {
  /// An address in each of the pool's buffers that the work uses. They are kept alive until it has finished.
  std::span<const void* const> buffers;
  /// Counts against the pool's budget.
  u64 scratch_bytes = 0;
};

class Queue {
 public:
  Queue(cudaStream_t stream, relational::Pool& pool) : stream_(stream), pool_(pool) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// Admissions do not nest: nested submissions pass the token on.
  void admit(const Admission& admission, const std::function<void(const EnqueueToken&)>& enqueue);

  /// Keeps the buffer at the address alive for work that will be admitted before the next `drain`.
  void hold(const void* address);

  /// Waits for all admitted work, and lets go of its buffers.
  void drain();
  [[nodiscard]] bool holds_buffers() const { return !in_use_.empty(); }

 private:
  /// Tokens outlive their admissions, so that a late use is an error and not a dangling reference. They take turns, so
  /// that one which was kept does not come back to life with the next admission.
  struct TokenSlot {
    TokenSlot() {}  // NOLINT(modernize-use-equals-default): only this class's own members may make a token.
    EnqueueToken token;
  };

  cudaStream_t stream_;
  relational::Pool& pool_;
  std::vector<relational::Pool::Hold> in_use_;
  std::array<TokenSlot, 251> token_slots_;
  std::size_t turn_ = 0;
};

}  // namespace warplog::gpu
