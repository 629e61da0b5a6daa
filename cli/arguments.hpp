#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "cli/exit_status.hpp"
#include "runtime/options.hpp"

namespace warplog::cli {

struct Arguments {
  std::filesystem::path program;
  std::filesystem::path fact_directory;
  std::optional<std::filesystem::path> output_directory;  ///< None for standard output.
  std::optional<std::filesystem::path> receipt_file;
  bool show_plan = false;
  Options options;
  std::optional<std::uint64_t> max_iterations;
};

/// Gives an exit status instead where it has answered by itself: with the help, the version or a usage error.
[[nodiscard]] std::variant<Arguments, ExitStatus> parse_arguments(int argc, const char* const* argv);

}  // namespace warplog::cli
