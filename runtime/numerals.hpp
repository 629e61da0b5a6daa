// Numbers as fact files spell them.
#pragma once

#include <cstddef>
#include <string_view>
#include <system_error>

#include "frontend/program.hpp"

namespace warplog::runtime {

/// Parses all of `text` as a number, unsigned or float. Spaces around it and a leading `+` are allowed, and so are
/// hexadecimal and binary integers. Returns `invalid_argument`, `result_out_of_range` or no error.
[[nodiscard]] std::errc parse_numeral(std::string_view text, frontend::Kind kind, frontend::Value& value);

/// Parses the numeral that `text` starts with, after any white space, and removes it from `text`.
[[nodiscard]] std::errc take_numeral(std::string_view& text, frontend::Kind kind, frontend::Value& value);

/// Enough for any integer, and for a float such as -1.2345678901234567e-308.
inline constexpr std::size_t kMaxNumeralLength = 24;

/// Writes at most kMaxNumeralLength bytes, and returns their end. A float gets 17 significant digits, as in Soufflé.
char* format_numeral(char* out, frontend::Kind kind, frontend::Value value);

}  // namespace warplog::runtime
