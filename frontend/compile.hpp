// The front end's entry point: text to a checked, typed, flat program.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "frontend/program.hpp"

namespace warplog::frontend {

struct Compilation {
  std::optional<Program> program;       ///< Present unless a diagnostic is an error.
  std::vector<Diagnostic> diagnostics;  ///< In source order.
};

/// A file that cannot be read gives a diagnostic, like any other error.
[[nodiscard]] Compilation compile_file(const std::filesystem::path& path);

/// `name` stands for the file in positions.
[[nodiscard]] Compilation compile_text(std::string text, std::string name);

}  // namespace warplog::frontend
