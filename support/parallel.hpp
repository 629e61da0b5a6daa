#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace warplog {

/// Calls `f(begin, end)` for each part of [0, size), on up to so many threads, of which the caller's is one. It starts
/// the others, so a part should take a good deal longer than that does.
template <class F>
void in_parallel(unsigned threads, std::size_t size, std::size_t part, const F& f) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t begin = 0; (begin = next.fetch_add(part)) < size;) f(begin, std::min(begin + part, size));
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads && (helpers.size() + 1) * part < size)
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace warplog
