// The device's kernels, as the host sees them.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <compare>
#include <optional>
#include <vector>

#include "gpu/queue.hpp"
#include "relational/jobs.hpp"
#include "relational/loop.hpp"

namespace warplog::gpu {

constexpr u32 kWarpSize = 32;
constexpr u64 kMostSmallStateBytes = 64 << 10;

struct Grid {
  u32 blocks;
  u32 threads;
  u32 shared_bytes = 0;
};

/// All that a loop's graph depends on. The rest is data, so one graph serves every stratum of its shape.
struct LoopShape {
  u32 multiprocessors = 0;
  u32 blocks = 0;
  u32 shared_frame_size = 0;  ///< 0 if the frames are not in shared memory.
  relational::KernelVariant variant = relational::KernelVariant::Full;
  bool is_profiled = false;
  bool indexes_grow = false;
  bool has_dense_blocks = false;
  bool has_small_state = false;  ///< It is likely to fit the shared memory of the block that steers.

  [[nodiscard]] u32 workers() const;
  auto operator<=>(const LoopShape&) const = default;
};

/// The WHILE node that the kernels steer. Without one, the host reads the receipt after each turn.
using LoopCondition = std::optional<cudaGraphConditionalHandle>;

/// One of a loop's kernels with its arguments, to be launched or to become a node of a graph.
struct LoopKernel {
  void* function = nullptr;
  Grid grid{};
  const relational::Loop* loop = nullptr;
  // Only the kernel that steers takes these.
  bool starts = false;
  cudaGraphConditionalHandle condition = 0;

  [[nodiscard]] std::array<void*, 3> arguments() { return {static_cast<void*>(&loop), &starts, &condition}; }
};

void preload_loop_kernels();
LoopShape shape_loop(u32 multiprocessors, const relational::FrameShape& frame, relational::KernelVariant variant);
std::vector<LoopKernel> prepare_kernels(const relational::Loop* loop, const LoopShape& shape, LoopCondition condition);
std::vector<LoopKernel> turn_kernels(const relational::Loop* loop, const LoopShape& shape, LoopCondition condition);
void enqueue_kernels(const EnqueueToken& token, std::vector<LoopKernel> kernels);

/// Earlier tensor cores cannot AND bits, and later ones only emulate it.
constexpr bool has_bit_products(int major_capability) { return major_capability == 8 || major_capability == 9; }
std::vector<LoopKernel> dense_block_kernels(const relational::Loop* loop, const LoopShape& shape);

void preload_job_kernels();
void enqueue_job(const EnqueueToken& token, const relational::Job& job, u32 multiprocessors);

u64 sort_scratch_bytes(u64 rows);
/// The token's scratch must have `sort_scratch_bytes`.
void enqueue_sort(const EnqueueToken& token, relational::VectorView<relational::RowRef> list,
                  const relational::RowOrder& order);

}  // namespace warplog::gpu
