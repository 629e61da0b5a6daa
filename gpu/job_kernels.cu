#include "gpu/kernels.hpp"
#include "gpu/launch.cuh"
#include "gpu/small_writes.hpp"
#include "gpu/warp.cuh"

namespace warplog::gpu {
namespace {

constexpr u32 kThreadsPerBlock = 256;
constexpr u32 kBlocksPerMultiprocessor = 8;

template <class Job>
__global__ void __launch_bounds__(kThreadsPerBlock) run_job(const __grid_constant__ Job job, u64 size, u64 part) {
  const u64 begin = warp_in_grid() * part;
  Warp team;
  if (begin < size) job(team, begin, relational::lesser(begin + part, size));
}

constexpr u32 kBlocksPerWrite = 4;

__global__ void __launch_bounds__(kThreadsPerBlock) write_small(const __grid_constant__ SmallWrites batch) {
  constexpr u32 kStride = kBlocksPerWrite * kThreadsPerBlock;
  const SmallWrites::Write write = batch.writes[blockIdx.x / kBlocksPerWrite];
  const u32 first = blockIdx.x % kBlocksPerWrite * kThreadsPerBlock + threadIdx.x;
  const bool clears = write.from == SmallWrites::kZeros;
  // What is cleared is a whole buffer, and so aligned.
  const u32 wide = clears ? write.bytes / sizeof(uint4) : 0;
  for (u32 at = first; at < wide; at += kStride) reinterpret_cast<uint4*>(write.to)[at] = {};
  for (u32 at = wide * sizeof(uint4) + first; at < write.bytes; at += kStride)
    write.to[at] = clears ? std::byte{} : batch.data[write.from + at];
}

template <class... Jobs>
void preload_each(const std::variant<Jobs...>& /*kinds*/) {
  preload(write_small, run_job<Jobs>...);
}

}  // namespace

void preload_job_kernels() { preload_each(relational::Job{}); }

void enqueue_writes(const EnqueueToken& token, const SmallWrites& writes) {
  launch(token, write_small, {writes.count * kBlocksPerWrite, kThreadsPerBlock}, writes);
}

void enqueue_job(const EnqueueToken& token, const relational::Job& any_job, u32 multiprocessors) {
  std::visit(
      [&]<class Job>(const Job& job) {
        if (job.size() == 0) return;
        constexpr u32 kWarpsPerBlock = kThreadsPerBlock / Warp::kLanes;
        const u64 batches = relational::divide_up(job.size(), Warp::kLanes);
        const u64 blocks = relational::lesser<u64>(relational::divide_up(batches, kWarpsPerBlock),
                                                   u64{multiprocessors} * kBlocksPerMultiprocessor);
        const u64 part = relational::divide_up(batches, blocks * kWarpsPerBlock) * Warp::kLanes;
        launch(token, run_job<Job>, {static_cast<u32>(blocks), kThreadsPerBlock}, job, job.size(), part);
      },
      any_job);
}

}  // namespace warplog::gpu
