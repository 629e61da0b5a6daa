#include "gpu/kernels.hpp"
#include "gpu/launch.cuh"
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

template <class... Jobs>
void preload_each(const std::variant<Jobs...>& /*kinds*/) {
  preload(run_job<Jobs>...);
}

}  // namespace

void preload_job_kernels() { preload_each(relational::Job{}); }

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
