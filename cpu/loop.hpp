#pragma once

#include "cpu/threads.hpp"
#include "relational/loop.hpp"

namespace warplog::cpu {

/// Takes turns of the loop, with a thread for each of its workers, until its receipt is written.
void run_loop(const relational::Loop& loop, Threads& threads, const std::function<void()>& serve);

}  // namespace warplog::cpu
