#pragma once

#include <memory>

#include "relational/backend.hpp"

namespace warplog::cpu {

/// `threads` is 0 for one on each core that the process may use.
std::unique_ptr<relational::Backend> open(unsigned threads);

/// How many the process may use.
unsigned usable_cores();

}  // namespace warplog::cpu
