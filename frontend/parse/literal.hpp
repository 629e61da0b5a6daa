// What the text of a literal stands for. Each function takes a token of its form, and reports what is wrong with it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "frontend/constant.hpp"
#include "frontend/reporter.hpp"

namespace warplog::frontend {

/// `12`, `0x1F` or `0b101`, with or without a `u`.
[[nodiscard]] Constant read_integer(std::string_view text, Span span, Reporter& reporter);

[[nodiscard]] Constant read_float(std::string_view text, Span span, Reporter& reporter);

/// `127.0.0.1` is the integer of those four bytes which, as in Soufflé, has 32 bits and a sign.
[[nodiscard]] Constant read_ip_address(std::string_view text, Span span, Reporter& reporter);

/// The bytes between the quotes, with escape sequences replaced.
[[nodiscard]] std::string read_string(std::string_view text, Span span, Reporter& reporter);

}  // namespace warplog::frontend
