// The front end's entry point: text to a checked, typed, flat program.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "frontend/program.hpp"

namespace warplog::frontend {

struct CompileOptions {
  /// Searched by `#include` and `.include`, after the folder of the including file.
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> macros;  ///< Each `NAME` or `NAME=VALUE`.
  bool preprocess = true;
  std::string preprocessor;  ///< A command with its arguments, to run in place of the built-in C preprocessor.
  bool legacy = false;
  std::multimap<std::string, std::string> pragmas;  ///< A key that is given here overrides the program's `.pragma`.
  std::vector<std::string> silenced_warnings;       ///< By name, or `all`.
};

/// A rule as one line of source, and the position of the flat rules that come from it.
struct WrittenRule {
  std::string text;
  Position position;
};

struct Compilation {
  std::optional<Program> program;                   ///< Present unless a diagnostic is an error.
  std::vector<Diagnostic> diagnostics;              ///< In source order.
  std::multimap<std::string, std::string> pragmas;  ///< Those in force, from the options and from the program.
  std::vector<WrittenRule> rules;                   ///< Unless it is a draft's, which tells its own.
};

/// A file that cannot be read gives a diagnostic, like any other error.
[[nodiscard]] Compilation compile_file(const std::filesystem::path& path, const CompileOptions& options = {});

/// `name` stands for the file in positions.
[[nodiscard]] Compilation compile_text(std::string text, std::string name, const CompileOptions& options = {});

}  // namespace warplog::frontend
