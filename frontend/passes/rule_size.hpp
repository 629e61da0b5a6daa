// How large a rule may be. Each pass that makes rules longer checks this.
#pragma once

#include <cstddef>

#include "frontend/walk.hpp"

namespace warplog::frontend {

/// Checking and planning a rule take more than linear time in its conditions.
inline constexpr std::size_t kMaxBodyLength = 1000;

/// The atoms, comparisons and tests under a piece of syntax, with those in its aggregates.
template <typename Node>
[[nodiscard]] std::size_t body_length(const Node& node) {
  std::size_t length = 0;
  walk(node, [&](const syntax::Condition& condition) { length += condition.parts.empty() ? 1 : 0; });
  return length;
}

}  // namespace warplog::frontend
