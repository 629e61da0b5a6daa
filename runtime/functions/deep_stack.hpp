#pragma once

#include <cstddef>
#include <functional>

namespace warplog::runtime {

/// Runs `work` where it may use `bytes` of stack, and passes on what it throws. Only what it touches takes memory.
void run_with_stack(std::size_t bytes, const std::function<void()>& work);

}  // namespace warplog::runtime
