#include "cpu/loop.hpp"

#include <array>

#include "cpu/lanes.hpp"
#include "relational/advance.hpp"
#include "relational/extend_index.hpp"
#include "relational/worker.hpp"

namespace warplog::cpu {
namespace {

using relational::IndexStage;
using relational::Lap;
using relational::Loop;

struct SingleThread {
  const std::function<void()>& serve;

  void wake_host() const { serve(); }

  template <class F>
  void each(u64 count, F f) const {
    for (u32 at = 0; at < count; ++at) f(at);
  }

  template <class F>
  void alone(F f) const {
    f();
  }
};

template <IndexStage Stage>
[[gnu::flatten]] void extend_index(const Loop& loop, u64 ticket) {
  std::array<u64, relational::IndexExtender<Lanes>::kFrameSize> frame;
  relational::IndexExtender<Lanes>(loop, ticket, frame.data()).run<Stage>();
}

template <IndexStage Stage>
void extend_indexes(const Loop& loop, Threads& threads) {
  threads.each(loop.control->indexes.tickets(), [&](u64 ticket) { extend_index<Stage>(loop, ticket); });
}

[[gnu::flatten]] void work(const Loop& loop, u64 number) {
  relational::Value* const frame = loop.frames + number * loop.frame.size();
  relational::WorkerCounters<Lanes> counters{};
  relational::Worker<Lanes, relational::KernelVariant::Full>(loop, frame, frame,
                                                             loop.is_profiled() ? &counters : nullptr)
      .run(static_cast<u32>(number));
}

void run_pass(const Loop& loop, Threads& threads) {
  const relational::Pass& pass = loop.control->pass;
  const u64 needed = relational::lesser<u64>(loop.workers, pass.tickets - pass.next_ticket);
  threads.each(needed, [&](u64 number) { work(loop, number); });
}

}  // namespace

void run_loop(const Loop& loop, Threads& threads, const std::function<void()>& serve) {
  const SingleThread group{serve};
  end_lap(loop, Lap::Steering);
  for (bool going = relational::prepare(group, loop); going; going = relational::advance(group, loop)) {
    end_lap(loop, Lap::Steering);
    extend_indexes<IndexStage::Count>(loop, threads);
    extend_indexes<IndexStage::Place>(loop, threads);
    if (loop.control->long_moves > 0)
      threads.each(loop.workers, [&](u64 number) {
        relational::copy_long_runs<Lanes>(loop, static_cast<u32>(number), loop.workers);
      });
    extend_indexes<IndexStage::Scatter>(loop, threads);
    end_lap(loop, Lap::Indexing);
    run_pass(loop, threads);
    end_lap(loop, Lap::Rules);
  }
  end_lap(loop, Lap::Steering);
}

}  // namespace warplog::cpu
