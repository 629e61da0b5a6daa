// The kernels of a loop. Each only places shared code on the hardware.
#include "gpu/kernels.hpp"
#include "gpu/launch.cuh"
#include "gpu/warp.cuh"
#include "relational/advance.hpp"
#include "relational/extend_index.hpp"
#include "relational/worker.hpp"

namespace warplog::gpu {
namespace {

using relational::Assignment;
using relational::IndexStage;
using relational::IndexView;
using relational::KernelVariant;
using relational::Lap;
using relational::Loop;
using relational::RelationView;
using relational::Value;

constexpr u32 kWarpsPerBlock = 4;
constexpr u32 kThreadsPerBlock = kWarpsPerBlock * Warp::kLanes;
constexpr u32 kBlocksPerMultiprocessor = 8;
constexpr u32 kSteeringWarps = 16;
constexpr u32 kSteeringThreads = kSteeringWarps * Warp::kLanes;

/// What every architecture gives a block without being asked, less the loop, its control and the counters.
constexpr u32 kMostSharedBytes = 46 << 10;

constexpr u32 kIndexFrameSize = relational::IndexExtender<Warp>::kFrameSize;

constexpr u32 shared_bytes(u32 frame_size) { return frame_size * kWarpsPerBlock * static_cast<u32>(sizeof(Value)); }

struct ThreadBlock {
  __device__ void wake_host() const {}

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
__device__ Loop& nearby(const Loop* loop) {
  static_assert(sizeof(Loop) % sizeof(u64) == 0 && sizeof(Loop) / sizeof(u64) <= kThreadsPerBlock);
  __shared__ u64 copy[sizeof(Loop) / sizeof(u64)];
  if (threadIdx.x < sizeof(Loop) / sizeof(u64))
    memcpy(&copy[threadIdx.x], reinterpret_cast<const u64*>(loop) + threadIdx.x, sizeof(u64));
  __syncthreads();
  return *reinterpret_cast<Loop*>(copy);
}

template <IndexStage Stage>
__device__ void extend_indexes(const Loop& loop, u32 warp, u32 warps) {
  using Extender = relational::IndexExtender<Warp>;
  extern __shared__ u64 index_frames[];
  const u64 tickets = loop.control->indexes.tickets();
  if (Stage == IndexStage::Scatter) relational::copy_long_runs<Warp>(loop, warp, warps);
  for (u64 ticket = warp; ticket < tickets; ticket += warps)
    Extender(loop, ticket, index_frames + u64{warp_in_block()} * Extender::kFrameSize).run<Stage>();
}

template <IndexStage Stage>
__global__ void __launch_bounds__(kThreadsPerBlock, kBlocksPerMultiprocessor) run_index_stage(const Loop* loop) {
  extend_indexes<Stage>(*loop, warp_in_grid(), warps_in_grid());
}

__device__ void end_lap_once(const Loop& loop, Lap lap) {
  if (threadIdx.x == 0 && blockIdx.x == 0) end_lap(loop, lap);
}

/// Dense blocks are work of the rules, so their first kernel has begun the pass.
__device__ void begin_pass(const Loop& loop) {
  if (loop.dense_blocks.rows() == 0) end_lap_once(loop, relational::lap_before_pass(loop));
}

template <u32 Warps = kWarpsPerBlock>
__device__ relational::WorkerCounters<Warp>* own_counters() {
  __shared__ relational::WorkerCounters<Warp> counters[Warps];
  return &counters[warp_in_block()];
}

/// How the steering block divides its shared memory: frames first, and then any state.
struct SteeringRoom {
  __device__ explicit SteeringRoom(const Loop& loop) {
    u32 room = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(room));
    const u64 frame =
        relational::greater(loop.frames == nullptr ? loop.frame.size() : 0, kIndexFrameSize) * sizeof(Value);
    const u64 state = loop.relations.bytes() + loop.indexes.bytes() +
                      (loop.code.rule_count + loop.indexes.rows()) * sizeof(Assignment) + relational::kCacheLine;
    holds_state = state + kWarpsPerBlock * frame <= room;
    warps = relational::lesser(kSteeringWarps,
                               (room - (holds_state ? static_cast<u32>(state) : 0)) / static_cast<u32>(frame));
    state_offset =
        static_cast<u32>(relational::divide_up(warps * frame, relational::kCacheLine)) * relational::kCacheLine;
  }

  u32 warps;
  u32 state_offset;
  bool holds_state;
};

__device__ bool turn_is_tiny(const Loop& loop, u32 warps) {
  const relational::Control& control = *loop.control;
  return control.pass.tickets <= control.pass.next_ticket + warps && control.indexes.tickets() <= warps;
}

/// A turn with hardly any work costs less in one block than its kernels' launches would.
__device__ __forceinline__ void take_turn_in_block(const Loop& loop, u32 warps) {
  extern __shared__ Value shared_frames[];
  const u32 warp = warp_in_block();
  const auto in_step = [&](auto work) {
    if (warp < warps) work();
    __syncthreads();
  };
  end_lap_once(loop, Lap::Steering);
  if (loop.control->indexes.tickets() > 0) {
    in_step([&] { extend_indexes<IndexStage::Count>(loop, warp, warps); });
    in_step([&] { extend_indexes<IndexStage::Place>(loop, warp, warps); });
    in_step([&] { extend_indexes<IndexStage::Scatter>(loop, warp, warps); });
    end_lap_once(loop, Lap::Indexing);
  }
  Value* const frame = (loop.frames == nullptr ? shared_frames : loop.frames) + u64{warp} * loop.frame.size();
  in_step([&] {
    if (loop.control->pass.next_ticket + warp >= loop.control->pass.tickets) return;
    relational::Worker<Warp, KernelVariant::Full>(loop, frame, frame,
                                                  loop.is_profiled() ? own_counters<kSteeringWarps>() : nullptr)
        .run(warp);
  });
  end_lap_once(loop, Lap::Rules);
}

template <class T>
__device__ void copy_in_block(T* to, const T* from, u64 count) {
  static_assert(sizeof(T) % sizeof(u64) == 0);
  for (u32 word = threadIdx.x; word < count * sizeof(T) / sizeof(u64); word += blockDim.x)
    reinterpret_cast<u64*>(to)[word] = reinterpret_cast<const u64*>(from)[word];
}

/// Copies the relations' and indexes' views and the agendas, and makes `loop` refer to the copies.
__device__ void move_state(Loop& loop, RelationView* relations, IndexView* indexes, Assignment* agendas) {
  copy_in_block(relations, loop.relations.data(), loop.relations.rows());
  copy_in_block(indexes, loop.indexes.data(), loop.indexes.rows());
  copy_in_block(agendas, loop.rule_agenda, loop.code.rule_count + loop.indexes.rows());
  ThreadBlock{}.alone([&] {
    loop.relations = {relations, loop.relations.rows()};
    loop.indexes = {indexes, loop.indexes.rows()};
    loop.rule_agenda = agendas;
    loop.index_agenda = agendas + loop.code.rule_count;
  });
}

/// A tiny turn is mostly waiting for cursors, so they go into shared memory.
__device__ void bring_state_near(Loop& loop, u32 offset) {
  extern __shared__ __align__(relational::kCacheLine) char shared_room[];
  auto* const relations = reinterpret_cast<RelationView*>(shared_room + offset);
  auto* const indexes = reinterpret_cast<IndexView*>(relations + loop.relations.rows());
  move_state(loop, relations, indexes, reinterpret_cast<Assignment*>(indexes + loop.indexes.rows()));
}

/// Prepares the first turn or ends one, and takes the next ones itself for as long as they are tiny.
template <bool Resident>
__global__ void __launch_bounds__(kSteeringThreads)
    steer(const Loop* far, bool starts, cudaGraphConditionalHandle condition) {
  // Steering is a chain of small steps, each of which would wait for the cache.
  __shared__ alignas(relational::Control) u64 nearby_control[sizeof(relational::Control) / sizeof(u64)];
  Loop& loop = nearby(far);
  relational::Control* const control = loop.control;
  copy_in_block(reinterpret_cast<relational::Control*>(nearby_control), control, 1);
  ThreadBlock{}.alone([&] { loop.control = reinterpret_cast<relational::Control*>(nearby_control); });
  end_lap_once(loop, Lap::Rules);
  bool going = starts ? relational::prepare(ThreadBlock{}, loop) : relational::advance(ThreadBlock{}, loop);
  const SteeringRoom room(loop);
  // The barrier keeps a worker that stops the launch from changing the answer for threads that have yet to ask.
  const auto takes_turn = [&] { return __syncthreads_and(going && turn_is_tiny(loop, room.warps)) != 0; };
  if (takes_turn()) {
    if (room.holds_state) bring_state_near(loop, room.state_offset);
    do {
      take_turn_in_block(loop, room.warps);
      going = relational::advance(ThreadBlock{}, loop);
    } while (takes_turn());
    if (room.holds_state) move_state(loop, far->relations.data(), far->indexes.data(), far->rule_agenda);
  }
  end_lap_once(loop, Lap::Steering);
  __syncthreads();
  copy_in_block(control, loop.control, 1);
  if (Resident && threadIdx.x == 0) cudaGraphSetConditional(condition, going ? 1 : 0);
}

template <bool SharedFrames, KernelVariant Variant, bool MayCount>
__global__ void __launch_bounds__(kThreadsPerBlock, Variant == KernelVariant::Basic ? 6 : 5) run_pass(const Loop* far) {
  extern __shared__ Value shared_frames[];
  const Loop& loop = nearby(far);
  Value* const frame = SharedFrames ? shared_frames + u64{warp_in_block()} * loop.frame.size()
                                    : loop.frames + u64{warp_in_grid()} * loop.frame.size();
  if (MayCount) begin_pass(loop);
  relational::Worker<Warp, Variant>(loop, frame, frame, MayCount && loop.is_profiled() ? own_counters() : nullptr)
      .run(warp_in_grid());
}

/// Chains hardly touch their frames, and need the room as cache.
template <bool MayCount>
__global__ void __launch_bounds__(kThreadsPerBlock, kBlocksPerMultiprocessor) run_chains(const Loop* far) {
  constexpr u32 kNearSize = relational::FrameShape{Warp::kLanes}.stack_offset();
  __shared__ Value near[kWarpsPerBlock][kNearSize];
  const Loop& loop = nearby(far);
  Value* const frame = loop.frames + u64{warp_in_grid()} * loop.frame.size();
  if (MayCount) begin_pass(loop);
  relational::Worker<Warp, KernelVariant::Chains>(loop, frame, near[warp_in_block()],
                                                  MayCount ? own_counters() : nullptr)
      .run(warp_in_grid());
}

using PassKernel = void (*)(const Loop*);

template <bool MayCount>
PassKernel pass_kernel(KernelVariant variant) {
  if (variant == KernelVariant::Chains) return run_chains<MayCount>;
  if (variant == KernelVariant::Basic) return run_pass<true, KernelVariant::Basic, MayCount>;
  return run_pass<true, KernelVariant::Full, MayCount>;
}

/// Counting takes registers, so it has kernels of its own, except where the frames are slow anyway.
PassKernel pass_kernel(const LoopShape& shape) {
  if (shape.variant != KernelVariant::Chains && shape.shared_frame_size == 0)
    return run_pass<false, KernelVariant::Full, true>;
  return shape.is_profiled ? pass_kernel<true>(shape.variant) : pass_kernel<false>(shape.variant);
}

/// It asks for as much shared memory as the device gives a block, up to what its frames can use. A state that cannot
/// fit needs that memory as cache.
LoopKernel steering(const Loop* loop, const LoopShape& shape, bool starts, LoopCondition condition) {
  constexpr const char* kSizing = "sizing a kernel";
  constexpr int kWishedBytes = 128 << 10;
  void* const kernel = reinterpret_cast<void*>(condition ? steer<true> : steer<false>);
  int device = 0;
  int most = 0;
  cudaFuncAttributes attributes{};
  check(cudaGetDevice(&device), kSizing);
  check(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), kSizing);
  check(cudaFuncGetAttributes(&attributes, kernel), kSizing);
  const int bytes = relational::lesser(kWishedBytes, most - static_cast<int>(attributes.sharedSizeBytes));
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), kSizing);
  const u32 least = shared_bytes(relational::greater(shape.shared_frame_size, kIndexFrameSize));
  return {kernel,
          {1, kSteeringThreads, shape.has_small_state ? static_cast<u32>(bytes) : least},
          loop,
          starts,
          condition.value_or(0)};
}

void add_index_stages(std::vector<LoopKernel>& kernels, const Loop* loop, const LoopShape& shape) {
  const Grid grid{shape.multiprocessors * kBlocksPerMultiprocessor, kThreadsPerBlock, shared_bytes(kIndexFrameSize)};
  for (const PassKernel stage :
       {PassKernel{run_index_stage<IndexStage::Count>}, PassKernel{run_index_stage<IndexStage::Place>},
        PassKernel{run_index_stage<IndexStage::Scatter>}})
    kernels.push_back({reinterpret_cast<void*>(stage), grid, loop});
}

}  // namespace

u32 LoopShape::workers() const { return blocks * kWarpsPerBlock; }

void preload_loop_kernels() {
  preload(steer<true>, run_index_stage<IndexStage::Count>, run_index_stage<IndexStage::Place>,
          run_index_stage<IndexStage::Scatter>, run_pass<true, KernelVariant::Basic, false>, run_chains<false>,
          run_pass<true, KernelVariant::Basic, true>, run_chains<true>, run_pass<true, KernelVariant::Full, false>);
}

LoopShape shape_loop(u32 multiprocessors, const relational::FrameShape& frame, relational::KernelVariant variant) {
  // Rounding makes strata share graphs.
  constexpr u32 kFrameStep = 256;
  const auto rounded =
      static_cast<u32>(relational::greater<u64>(relational::divide_up(frame.size(), kFrameStep), 2) * kFrameStep);
  LoopShape shape{.multiprocessors = multiprocessors, .variant = variant};
  if (variant != KernelVariant::Chains && rounded <= kMostSharedBytes / shared_bytes(1))
    shape.shared_frame_size = rounded;
  int resident_blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_blocks, pass_kernel(shape), kThreadsPerBlock,
                                                      shared_bytes(shape.shared_frame_size)),
        "sizing a kernel");
  shape.blocks = multiprocessors * static_cast<u32>(resident_blocks);
  return shape;
}

std::vector<LoopKernel> prepare_kernels(const Loop* loop, const LoopShape& shape, LoopCondition condition) {
  std::vector<LoopKernel> kernels{steering(loop, shape, true, condition)};
  if (!shape.indexes_grow) add_index_stages(kernels, loop, shape);
  return kernels;
}

std::vector<LoopKernel> turn_kernels(const Loop* loop, const LoopShape& shape, LoopCondition condition) {
  std::vector<LoopKernel> kernels;
  if (shape.indexes_grow) add_index_stages(kernels, loop, shape);
  if (shape.has_dense_blocks)
    for (const LoopKernel& kernel : dense_block_kernels(loop, shape)) kernels.push_back(kernel);
  const Grid grid{shape.blocks, kThreadsPerBlock, shared_bytes(shape.shared_frame_size)};
  kernels.push_back({reinterpret_cast<void*>(pass_kernel(shape)), grid, loop});
  kernels.push_back(steering(loop, shape, false, condition));
  return kernels;
}

void enqueue_kernels(const EnqueueToken& token, std::vector<LoopKernel> kernels) {
  for (LoopKernel& kernel : kernels)
    check(cudaLaunchKernel(kernel.function, kernel.grid.blocks, kernel.grid.threads, kernel.arguments().data(),
                           kernel.grid.shared_bytes, token.stream()),
          "launching a kernel");
}

}  // namespace warplog::gpu
