#pragma once

#include <string>

#include "warplog/receipt.hpp"

namespace warplog::cli {

/// The receipt must have a profile.
[[nodiscard]] std::string profile_json(const Receipt& receipt);

}  // namespace warplog::cli
