// A forked child inherits its parent's memory, but not its threads or its GPU.
#pragma once

#include <cstdint>

namespace warplog::relational {

/// How many forks have led to this process.
std::uint32_t fork_count();

/// Remembers the process in which it was made.
class ProcessMark {
 public:
  [[nodiscard]] bool is_inherited() const { return forks_ != fork_count(); }

 private:
  std::uint32_t forks_ = fork_count();
};

}  // namespace warplog::relational
