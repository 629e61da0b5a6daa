#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "cli/repl/entry.hpp"
#include "cli/repl/screen.hpp"
#include "cli/repl/workspace.hpp"

namespace warplog::cli {

/// What commands act on.
struct Shell {
  const Screen& screen;
  Workspace workspace;
  std::uint32_t why_depth = 0;
  bool shows_time = false;
  bool has_quit = false;
};

struct Command {
  struct Call {
    Shell& shell;
    const Entry& entry;
    std::vector<std::string> words;  ///< Without their quotes.
    std::stop_token stop;
  };

  /// As `most_words`, for a command that reads the entry's text itself.
  static constexpr std::size_t kText = ~std::size_t{0};

  std::string_view name;
  std::string_view usage;
  std::string_view purpose;
  std::size_t least_words = 0;
  std::size_t most_words = 0;
  void (*carry_out)(const Call&) = nullptr;
};

[[nodiscard]] std::span<const Command> commands();
/// Null if there is none.
[[nodiscard]] const Command* find_command(std::string_view name);

/// Throws UsageError for a command that is mistyped, and whatever the library throws.
void run_command(Shell& shell, const Entry& entry, const std::stop_token& stop);

}  // namespace warplog::cli
