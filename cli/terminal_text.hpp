// Text as a terminal shows it. All of it is taken for UTF-8, whatever the locale.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace warplog::cli {

/// Makes the C library read UTF-8 on this thread.
void use_utf8();

/// Escapes bytes that are not UTF-8, and control characters other than those of `kept`.
[[nodiscard]] std::string printable(std::string_view text, std::string_view kept = "\n\t");

/// How many columns a printable line takes.
[[nodiscard]] std::size_t display_width(std::string_view text);

/// A printable line in no more than `width` columns, with an ellipsis for what is left out.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t width);

}  // namespace warplog::cli
