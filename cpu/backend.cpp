#include "cpu/backend.hpp"

#include <omp.h>

#include <algorithm>
#include <parallel/algorithm>

#include "cpu/allocator.hpp"
#include "cpu/lanes.hpp"
#include "cpu/loop.hpp"
#include "cpu/parallel.hpp"

namespace warplog::cpu {
namespace {

class CpuBackend final : public relational::Backend {
 public:
  explicit CpuBackend(unsigned threads) : threads_(threads), pool_(allocator_, physical_memory()) {}

  relational::Pool& pool() override { return pool_; }
  relational::Buffer allocate_zeroed(u64 bytes) override { return pool_.allocate(bytes); }

  void upload(void* to, const void* from, u64 bytes) override { copy(to, from, bytes); }
  void download(void* to, const void* from, u64 bytes) override { copy(to, from, bytes); }
  void copy(void* to, const void* from, u64 bytes) override {
    std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
  }

  void run(const relational::Job& any_job) override {
    std::visit(
        [&](const auto& job) {
          constexpr u64 kPart = u64{32} * Lanes::kLanes;
          in_parallel(relational::divide_up(job.size(), kPart), threads_, [&](u64 part) {
            Lanes team;
            job(team, part * kPart, std::min(job.size(), (part + 1) * kPart));
          });
        },
        any_job);
  }

  void sort(relational::VectorView<relational::RowRef> list, const relational::RowOrder& order) override {
    constexpr u64 kLeastForThreads = 1 << 15;
    if (list.rows() < kLeastForThreads) {
      std::sort(list.data(), list.data() + list.rows(), order);
    } else {
      __gnu_parallel::sort(list.data(), list.data() + list.rows(), order, __gnu_parallel::quicksort_tag(threads_));
    }
  }

  [[nodiscard]] u32 lanes() const override { return Lanes::kLanes; }
  relational::Staffing staff(const relational::FrameShape& /*frame*/) override { return {threads_, true}; }
  void launch(const relational::Loop& loop, std::span<const void* const> /*buffers*/) override { run_loop(loop); }

 private:
  unsigned threads_;
  HostAllocator allocator_;
  relational::Pool pool_;
};

}  // namespace

std::unique_ptr<relational::Backend> open(unsigned threads) {
  return std::make_unique<CpuBackend>(threads == 0 ? omp_get_num_procs() : threads);
}

}  // namespace warplog::cpu
