// Phrases that many messages share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace warplog::frontend {

/// The note "did you mean ...?" if a candidate is close to the name, or else no note.
[[nodiscard]] std::vector<std::string> suggest(std::string_view name, const std::vector<std::string_view>& candidates);

/// "a", "a or b", "a, b or c".
[[nodiscard]] std::string either(const std::vector<std::string>& choices);

/// "1 column", "2 columns".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// A piece of the program in quotes, cut short if it is long.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace warplog::frontend
