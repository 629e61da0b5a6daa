#pragma once

#include <string>

#include "warplog/profile.hpp"

namespace warplog::cli {

/// A figure of new rows by round for each of the largest recursive strata. Empty if there is none.
[[nodiscard]] std::string delta_charts(const Profile& profile);

}  // namespace warplog::cli
