#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace warplog::runtime {

/// A recursive mutex that notices when a fork has left it locked.
class CallLock {
 public:
  /// Throws UsageError if it is abandoned.
  void lock();
  void unlock();

  /// Whether this process was forked during a call, which will never end here and has left its work half done.
  [[nodiscard]] bool is_abandoned() const { return is_abandoned(callers_); }

 private:
  /// How many threads hold the mutex or wait for it, and the fork count of their process.
  struct alignas(std::uint64_t) Callers {
    std::uint32_t count = 0;
    std::uint32_t forks = 0;
  };

  [[nodiscard]] static bool is_abandoned(Callers callers);

  std::atomic<Callers> callers_{Callers{0, 0}};
  std::recursive_mutex mutex_;
};

}  // namespace warplog::runtime
