// Notes on syntax errors that come from the habits of Prolog, SQL and other Datalogs.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace warplog::frontend {

/// The parser fails at most so many tokens after the start of a habit.
inline constexpr std::size_t kLongestHabit = 3;

/// What to write instead, if `text` begins with a habit that makes the parser fail `distance` tokens later.
[[nodiscard]] std::optional<std::string_view> dialect_hint(std::string_view text, std::size_t distance);

}  // namespace warplog::frontend
