#pragma once

#include "relational/portable.hpp"

namespace warplog::cpu {

/// Calls f(0) … f(count - 1), none of which may throw, on up to `threads` threads.
template <class F>
void in_parallel(relational::u64 count, unsigned threads, F f) {
  // Most rounds of a long recursion are tiny, and must not pay for waking anyone.
  if (count == 1 || threads == 1) {
    for (relational::u64 at = 0; at < count; ++at) f(at);
  } else if (count > 0) {
    const relational::u64 chunk = relational::greater<relational::u64>(count / threads / 16, 1);
#pragma omp parallel for num_threads(threads) schedule(dynamic, chunk)
    for (relational::u64 at = 0; at < count; ++at) f(at);
  }
}

}  // namespace warplog::cpu
