#include "cpu/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <taskflow/algorithm/sort.hpp>
#include <taskflow/taskflow.hpp>
#include <thread>
#include <utility>

#include "cpu/backend.hpp"
#include "cpu/control_groups.hpp"

namespace warplog::cpu {
namespace {

using relational::u64;

/// Items that threads take in chunks. A helper that arrives late finds none, and nobody has waited for it: on a busy
/// machine a barrier would cost a time slice in every round.
struct ParallelLoop {
  u64 items;
  u64 chunk;
  const std::function<void(u64)>* f;
  std::atomic<u64> taken = 0;
  std::atomic<u64> done = 0;

  void help() {
    for (u64 first = 0; (first = taken.fetch_add(chunk)) < items;) {
      const u64 count = std::min(chunk, items - first);
      for (u64 item = first; item < first + count; ++item) (*f)(item);
      if (done.fetch_add(count) + count == items) done.notify_one();
    }
  }

  void wait() const {
    // The others usually finish within microseconds, which is sooner than a sleeping thread wakes.
    constexpr int kSpins = 2000;
    constexpr int kPatience = 200;
    for (int spin = 0; spin < kSpins && done != items; ++spin) __builtin_ia32_pause();
    for (int attempt = 0; attempt < kPatience && done != items; ++attempt) std::this_thread::yield();
    for (u64 seen = done; seen != items; seen = done) done.wait(seen);
  }
};

}  // namespace

/// Hands the latest loop to the helpers that are awake. Waking one costs more than a thin round, so each stays for a
/// while.
struct Threads::Dispatch {
  std::atomic<std::shared_ptr<ParallelLoop>> loop;
  std::atomic<u64> loops = 0;
  std::atomic<unsigned> awake = 0;

  void help_while_busy() {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::microseconds kStay{200};
    u64 seen = 0;
    for (auto until = Clock::now() + kStay; seen != loops || Clock::now() < until;) {
      if (seen == loops) {
        __builtin_ia32_pause();
        continue;
      }
      seen = loops;
      loop.load()->help();
      until = Clock::now() + kStay;
    }
    --awake;
  }
};

unsigned usable_cores() {
  cpu_set_t cores;
  const unsigned allowed =
      sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
  // More threads would use up the quota early in each period, and then all wait.
  return static_cast<unsigned>(std::min<u64>(allowed, cores_of_control_groups().value_or(allowed)));
}

Threads::Threads(unsigned count) : count_(count == 0 ? usable_cores() : count) {}
Threads::~Threads() { abandon_inherited_executor(); }

/// Its threads stayed in the parent, so it can neither work nor be shut down.
void Threads::abandon_inherited_executor() {
  if (std::exchange(process_, {}).is_inherited()) static_cast<void>(executor_.release());
}

tf::Executor& Threads::executor() {
  abandon_inherited_executor();
  if (!executor_) {
    executor_ = std::make_unique<tf::Executor>(count_);
    dispatch_ = std::make_shared<Dispatch>();
  }
  return *executor_;
}

void Threads::each(u64 items, const std::function<void(u64)>& f) {
  if (items <= 1 || count_ == 1) {
    for (u64 item = 0; item < items; ++item) f(item);
    return;
  }
  constexpr u64 kChunksPerThread = 16;
  const auto loop = std::make_shared<ParallelLoop>(items, std::max<u64>(items / count_ / kChunksPerThread, 1), &f);
  tf::Executor& helpers = executor();
  dispatch_->loop = loop;
  ++dispatch_->loops;
  for (u64 helper = 1 + dispatch_->awake; helper < std::min<u64>(items, count_); ++helper) {
    ++dispatch_->awake;
    helpers.silent_async([dispatch = dispatch_] { dispatch->help_while_busy(); });
  }
  loop->help();
  loop->wait();
}

void Threads::sort(relational::VectorView<relational::RowRef> list, const relational::RowOrder& order) {
  constexpr u64 kLeastForHelpers = 1 << 15;
  if (list.rows() < kLeastForHelpers) {
    std::sort(list.data(), list.data() + list.rows(), order);
    return;
  }
  tf::Taskflow flow;
  flow.sort(list.data(), list.data() + list.rows(), order);
  executor().run(flow).get();
}

}  // namespace warplog::cpu
