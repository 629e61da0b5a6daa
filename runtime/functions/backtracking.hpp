#pragma once

#include <optional>
#include <regex>
#include <string_view>

#include "runtime/functions/allowance.hpp"

namespace warplog::runtime {

/// std::regex_match, which gives nothing once it has passed the allowance. Its memory is the calling thread's stack.
[[nodiscard]] std::optional<bool> match_within(const std::regex& pattern, std::string_view text, Allowance& allowance);

}  // namespace warplog::runtime
