#pragma once

#include "relational/portable.hpp"

namespace warplog::relational {

/// A value in the host's memory that a running loop shares with it. A GPU writes it cheaply, but reads it slowly.
template <class T>
class Signal {
 public:
  [[nodiscard]] WARPLOG_SHARED T get() { return atomic::HostRef<T>(value_).load(atomic::order::memory_order_relaxed); }
  WARPLOG_SHARED void set(T value) { atomic::HostRef<T>(value_).store(value, atomic::order::memory_order_relaxed); }

 private:
  T value_{};
};

/// What passes between the host and a loop without stopping it.
struct Signals {
  Signal<u32> interrupted;  ///< While it is set, launches end early.
  Signal<u64> rounds;       ///< Of the loop, if it reports progress.
  Signal<u64> rows;         ///< Of its stratum.
};

}  // namespace warplog::relational
