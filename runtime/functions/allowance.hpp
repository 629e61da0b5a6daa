#pragma once

#include <cstddef>
#include <functional>
#include <limits>

namespace warplog::runtime {

/// What a call may spend, where its arguments do not tell. One that passes it is given up.
struct Allowance {
  std::function<bool()> is_time_up;  ///< May be called on another thread.
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  std::size_t peak_bytes = 0;  ///< The call sets it. It is above `bytes` if the call ran out of memory.
};

}  // namespace warplog::runtime
