#include "relational/forks.hpp"

#include <pthread.h>

#include <atomic>

namespace warplog::relational {
namespace {

constinit std::atomic<std::uint32_t> forks = 0;

[[gnu::constructor]] void count_forks() {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
}

}  // namespace

std::uint32_t fork_count() { return forks.load(std::memory_order_relaxed); }

}  // namespace warplog::relational
