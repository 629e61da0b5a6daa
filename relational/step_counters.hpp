// What a profiled launch counts.
#pragma once

#include <chrono>

#include "relational/portable.hpp"

namespace warplog::relational {

/// By a clock that all workers of a back end share.
WARPLOG_SHARED u64 nanoseconds_now() {
#ifdef __CUDA_ARCH__
  u64 now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#else
  return static_cast<u64>(std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
#endif
}

/// Cheaper to read, but only good for sharing a time out among one back end's workers.
WARPLOG_SHARED u64 ticks_now() {
#ifdef __CUDA_ARCH__
  return static_cast<u64>(clock64());
#else
  return nanoseconds_now();
#endif
}

/// Of one step.
struct StepCounters {
  u64 passed;  ///< The bindings that left it, or the matches that it took.
  u64 sieved;  ///< Those of the matches that never became bindings.
  // These two are of the tasks that began at the step.
  u64 new_rows;
  u64 ticks;
};

enum class Lap : u8 { Steering, Indexing, Rules, Waiting };

/// Cuts the time of a launch into its kinds of work. One thread at a time may use it.
struct Laps {
  u64 last = 0;
  u64 nanoseconds[4] = {};

  /// The first call only starts the clock.
  WARPLOG_SHARED void end(Lap lap) {
    const u64 now = nanoseconds_now();
    if (last != 0) nanoseconds[static_cast<u32>(lap)] += now - last;
    last = now;
  }
};

}  // namespace warplog::relational
