// The kernels of a loop. Each only places shared code on the hardware.
#include "gpu/kernels.hpp"
#include "gpu/launch.cuh"
#include "gpu/warp.cuh"
#include "relational/advance.hpp"
#include "relational/extend_index.hpp"
#include "relational/worker.hpp"

namespace warplog::gpu {
namespace {

using relational::IndexStage;
using relational::Loop;
using relational::Value;

constexpr u32 kWarpsPerBlock = 4;
constexpr u32 kThreadsPerBlock = kWarpsPerBlock * Warp::kLanes;
constexpr u32 kBlocksPerMultiprocessor = 8;
constexpr u32 kCrewSize = 256;

/// What every architecture gives a block without being asked, less the loop's copy.
constexpr u32 kMostSharedBytes = 47 << 10;

struct BlockCrew {
  template <class F>
  __device__ void each(u64 count, F f) const {
    __syncthreads();
    for (u32 at = threadIdx.x; at < count; at += blockDim.x) f(at);
    __syncthreads();
  }

  template <class F>
  __device__ void alone(F f) const {
    each(1, [&](u32) { f(); });
  }
};

/// A copy that no store to a relation can alias, and that needs no trip to the cache.
__device__ const Loop& nearby(const Loop* loop) {
  static_assert(sizeof(Loop) % sizeof(u64) == 0 && sizeof(Loop) / sizeof(u64) <= kThreadsPerBlock);
  __shared__ u64 copy[sizeof(Loop) / sizeof(u64)];
  if (threadIdx.x < sizeof(Loop) / sizeof(u64))
    memcpy(&copy[threadIdx.x], reinterpret_cast<const u64*>(loop) + threadIdx.x, sizeof(u64));
  __syncthreads();
  return *reinterpret_cast<const Loop*>(copy);
}

template <IndexStage Stage>
__device__ void extend_indexes(const Loop& loop, u32 warp, u32 warps) {
  using Extender = relational::IndexExtender<Warp>;
  extern __shared__ u64 index_frames[];
  const u64 tickets = loop.control->indexes.tickets();
  for (u64 ticket = warp; ticket < tickets; ticket += warps)
    Extender(loop, ticket, index_frames + u64{warp_in_block()} * Extender::kFrameSize).run<Stage>();
}

template <IndexStage Stage>
__global__ void __launch_bounds__(kThreadsPerBlock, kBlocksPerMultiprocessor) run_index_stage(const Loop* loop) {
  extend_indexes<Stage>(*loop, warp_in_grid(), warps_in_grid());
}

__device__ bool turn_is_tiny(const Loop& loop) {
  const relational::Control& control = *loop.control;
  return control.pass.tickets <= control.pass.next_ticket + kWarpsPerBlock &&
         control.indexes.tickets() <= kWarpsPerBlock;
}

/// A turn with hardly any work costs less in one block than its kernels' launches would.
__device__ __noinline__ void take_turn_in_block(const Loop& loop) {
  extern __shared__ Value shared_frames[];
  const u32 warp = warp_in_block();
  const auto in_step = [&](auto work) {
    if (warp < kWarpsPerBlock) work();
    __syncthreads();
  };
  if (loop.control->indexes.tickets() > 0) {
    in_step([&] { extend_indexes<IndexStage::Count>(loop, warp, kWarpsPerBlock); });
    in_step([&] { extend_indexes<IndexStage::Place>(loop, warp, kWarpsPerBlock); });
    in_step([&] { extend_indexes<IndexStage::Scatter>(loop, warp, kWarpsPerBlock); });
  }
  Value* const frames = loop.frames == nullptr ? shared_frames : loop.frames;
  in_step([&] { relational::Worker<Warp, false>(loop, frames + u64{warp} * loop.frame.size()).run(warp); });
}

/// Prepares the first turn or ends one, and takes the next ones itself for as long as they are tiny.
template <bool Resident>
__global__ void __launch_bounds__(kCrewSize) steer(const Loop* far, bool starts, cudaGraphConditionalHandle condition) {
  const Loop& loop = nearby(far);
  bool going = starts ? relational::prepare(BlockCrew{}, loop) : relational::advance(BlockCrew{}, loop);
  // The barrier keeps a worker that stops the launch from changing the answer for threads that have yet to ask.
  while (__syncthreads_and(going && turn_is_tiny(loop)) != 0) {
    take_turn_in_block(loop);
    going = relational::advance(BlockCrew{}, loop);
  }
  if (Resident && threadIdx.x == 0) cudaGraphSetConditional(condition, going ? 1 : 0);
}

template <bool SharedFrames, bool Basic>
__global__ void __launch_bounds__(kThreadsPerBlock, Basic ? kBlocksPerMultiprocessor : 5) run_pass(const Loop* far) {
  extern __shared__ Value shared_frames[];
  const Loop& loop = nearby(far);
  Value* const frame = SharedFrames ? shared_frames + u64{warp_in_block()} * loop.frame.size()
                                    : loop.frames + u64{warp_in_grid()} * loop.frame.size();
  relational::Worker<Warp, Basic>(loop, frame).run(warp_in_grid());
}

auto* pass_kernel(const LoopShape& shape) {
  if (shape.shared_frame_size == 0) return run_pass<false, false>;
  return shape.is_basic ? run_pass<true, true> : run_pass<true, false>;
}
u32 shared_bytes(u32 frame_size) { return frame_size * kWarpsPerBlock * static_cast<u32>(sizeof(Value)); }

constexpr u32 kIndexFrameSize = relational::IndexExtender<Warp>::kFrameSize;

void enqueue_steer(const EnqueueToken& token, const Loop* loop, const LoopShape& shape, bool starts,
                   LoopCondition condition) {
  const Grid grid{1, kCrewSize, shared_bytes(relational::greater(shape.shared_frame_size, kIndexFrameSize))};
  launch(token, condition ? steer<true> : steer<false>, grid, loop, starts, condition.value_or(0));
}

}  // namespace

u32 LoopShape::workers() const { return blocks * kWarpsPerBlock; }

void preload_loop_kernels() {
  preload(steer<true>, run_index_stage<IndexStage::Count>, run_index_stage<IndexStage::Place>,
          run_index_stage<IndexStage::Scatter>, run_pass<true, true>);
}

LoopShape shape_loop(u32 multiprocessors, const relational::FrameShape& frame, bool is_basic) {
  // Rounding makes strata share graphs.
  constexpr u32 kFrameStep = 256;
  const auto rounded = static_cast<u32>(relational::divide_up(frame.size(), kFrameStep) * kFrameStep);
  LoopShape shape{.multiprocessors = multiprocessors, .is_basic = is_basic};
  if (rounded <= kMostSharedBytes / shared_bytes(1)) shape.shared_frame_size = rounded;
  int resident_blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_blocks, pass_kernel(shape), kThreadsPerBlock,
                                                      shared_bytes(shape.shared_frame_size)),
        "sizing a kernel");
  shape.blocks = multiprocessors * static_cast<u32>(resident_blocks);
  return shape;
}

void enqueue_prepare(const EnqueueToken& token, const Loop* loop, const LoopShape& shape, LoopCondition condition) {
  enqueue_steer(token, loop, shape, true, condition);
}

void enqueue_turn(const EnqueueToken& token, const Loop* loop, const LoopShape& shape, LoopCondition condition) {
  if (shape.has_indexes) {
    const Grid grid{shape.multiprocessors * kBlocksPerMultiprocessor, kThreadsPerBlock, shared_bytes(kIndexFrameSize)};
    launch(token, run_index_stage<IndexStage::Count>, grid, loop);
    launch(token, run_index_stage<IndexStage::Place>, grid, loop);
    launch(token, run_index_stage<IndexStage::Scatter>, grid, loop);
  }
  launch(token, pass_kernel(shape), {shape.blocks, kThreadsPerBlock, shared_bytes(shape.shared_frame_size)}, loop);
  enqueue_steer(token, loop, shape, false, condition);
}

}  // namespace warplog::gpu
