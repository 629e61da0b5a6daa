#include "cpu/backend.hpp"

#include <algorithm>

#include "cpu/allocator.hpp"
#include "cpu/lanes.hpp"
#include "cpu/loop.hpp"
#include "cpu/threads.hpp"

namespace warplog::cpu {
namespace {

/// With its own copy of the job, the compiler knows that no store changes it.
template <class Job>
[[gnu::flatten]] void run_part(const Job& shared, u64 begin, u64 end) {
  const Job job = shared;
  Lanes team;
  job(team, begin, end);
}

class CpuBackend final : public relational::Backend {
 public:
  explicit CpuBackend(unsigned threads) : threads_(threads), pool_(allocator_, free_memory(), "the free memory") {}

  relational::Pool& pool() override { return pool_; }
  relational::Buffer allocate_zeroed(u64 bytes) override { return pool_.allocate(bytes); }

  std::shared_ptr<void> allocate_detached(u64 bytes) override {
    return std::make_shared_for_overwrite<relational::Value[]>(bytes / sizeof(relational::Value) + 1);
  }
  void finish() override {}

  void upload(void* to, const void* from, u64 bytes) override { copy(to, from, bytes); }
  void download(void* to, const void* from, u64 bytes) override { copy(to, from, bytes); }
  void copy(void* to, const void* from, u64 bytes) override {
    std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
  }

  void run(const relational::Job& any_job) override {
    std::visit(
        [&](const auto& job) {
          constexpr u64 kPart = u64{32} * Lanes::kLanes;
          threads_.each(relational::divide_up(job.size(), kPart),
                        [&](u64 part) { run_part(job, part * kPart, std::min(job.size(), (part + 1) * kPart)); });
        },
        any_job);
  }

  void sort(relational::VectorView<relational::RowRef> list, const relational::RowOrder& order) override {
    threads_.sort(list, order);
  }

  relational::Signals& signals() override { return signals_; }

  relational::Mailbox& mailbox() override {
    if (!mailbox_) mailbox_ = std::make_unique_for_overwrite<relational::Mailbox>();
    return *mailbox_;
  }

  [[nodiscard]] u32 lanes() const override { return Lanes::kLanes; }
  relational::LaunchShape launch_shape(const relational::FrameShape& /*frame*/,
                                       relational::KernelVariant /*variant*/) override {
    return {threads_.count(), true};
  }
  void launch(const relational::Loop& loop, std::span<const void* const> /*buffers*/,
              const std::function<void()>& serve) override {
    run_loop(loop, threads_, serve);
  }

 private:
  Threads threads_;
  relational::Signals signals_;
  std::unique_ptr<relational::Mailbox> mailbox_;
  HostAllocator allocator_;
  relational::Pool pool_;
};

}  // namespace

std::unique_ptr<relational::Backend> open(unsigned threads) { return std::make_unique<CpuBackend>(threads); }

}  // namespace warplog::cpu
