#include "runtime/call_serializer.hpp"

#include <utility>

#include "warplog/errors.hpp"

namespace warplog::runtime {

CallSerializer::Call::Call(CallSerializer& calls, const Placement& placement) : calls_(calls), lock_(calls.lock_) {
  if (placement.is_on_parents_gpu())
    throw DeviceUnavailableError("this process was forked, and the database is on its parent's GPU");
  if (std::exchange(calls.is_busy_, true))
    throw UsageError("a functor or a listener cannot use the database that calls it");
}

void CallSerializer::allow_nested_calls(const std::function<void()>& action) {
  is_busy_ = false;
  const bool was_nested = std::exchange(is_nested_, true);
  try {
    action();
  } catch (...) {
    is_nested_ = was_nested;
    throw;
  }
  is_nested_ = was_nested;
}

}  // namespace warplog::runtime
