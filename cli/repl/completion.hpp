#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warplog::cli {

struct Completion {
  std::string typed;
  std::vector<std::string> candidates;  ///< Sorted. Each starts with what was typed.
};

/// For the end of `line`: a command, a directive, a relation or a file.
[[nodiscard]] Completion complete(std::string_view line, const std::set<std::string>& relations);

/// The command or directive that a mistyped one is closest to.
[[nodiscard]] std::optional<std::string_view> suggest_command(std::string_view mistyped);

}  // namespace warplog::cli
