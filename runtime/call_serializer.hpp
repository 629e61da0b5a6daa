#pragma once

#include <functional>
#include <mutex>

#include "runtime/call_lock.hpp"
#include "runtime/placement.hpp"

namespace warplog::runtime {

/// Lets one call at a time use a database, and refuses those that its functors and its listener make.
class CallSerializer {
 public:
  /// Lasts for one call.
  class Call {
   public:
    /// Waits for the calls of other threads. Throws UsageError and, after a fork, DeviceUnavailableError.
    Call(CallSerializer& calls, const Placement& placement);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { calls_.is_busy_ = false; }

   private:
    CallSerializer& calls_;
    std::scoped_lock<CallLock> lock_;
  };

  [[nodiscard]] std::unique_lock<CallLock> hold() { return std::unique_lock(lock_); }
  /// Lets the action make calls of its own within the present one.
  void allow_nested_calls(const std::function<void()>& action);
  /// Whether the present call comes from such an action.
  [[nodiscard]] bool is_nested() const { return is_nested_; }
  /// Whether this process was forked during a call.
  [[nodiscard]] bool is_abandoned() const { return lock_.is_abandoned(); }

 private:
  CallLock lock_;
  bool is_busy_ = false;
  bool is_nested_ = false;
};

}  // namespace warplog::runtime
