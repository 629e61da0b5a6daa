#pragma once

#include <cstdint>
#include <set>
#include <span>

#include "frontend/program.hpp"

namespace warplog::frontend {

/// Their numbers in `Program::functors`.
using FunctorSet = std::set<std::uint32_t>;

[[nodiscard]] FunctorSet called_functors(std::span<const Rule> rules);
/// With the joins of its lattices. With `outputs_only`, without those that no output needs.
[[nodiscard]] FunctorSet called_functors(const Program& program, bool outputs_only);

}  // namespace warplog::frontend
