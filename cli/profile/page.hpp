#pragma once

#include <string>
#include <string_view>

#include "warplog/receipt.hpp"

namespace warplog::cli {

/// One page of HTML, with no scripts and nothing to fetch. The receipt must have a profile.
[[nodiscard]] std::string profile_page(const Receipt& receipt, std::string_view title);

}  // namespace warplog::cli
