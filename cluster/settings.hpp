#pragma once

#include <cstdint>

#include "planner/tuning.hpp"

namespace warplog::cluster {

/// Fewer rows are not worth spreading.
inline constexpr std::uint64_t kDefaultSplitRows = std::uint64_t{1} << 20;

struct Settings {
  std::uint64_t split_rows = kDefaultSplitRows;
  planner::Tuning tuning;
};

}  // namespace warplog::cluster
