// Reads the files of tests/cases, whose format docs/development.md describes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/system/support.hpp"

namespace warplog::test {

struct Case {
  std::string name;  ///< Led by its `file:line`.
  std::string program;
  Files facts;
  std::optional<std::uint64_t> max_iterations;
  bool needs_outputs_only = false;

  /// A receipt's status, `program_error` or `input_error`.
  std::string status = "converged";
  std::vector<std::string> mentions;  ///< Parts of the message that goes with the status.
  Files outputs;
  std::string console;
};

/// The cases of every `.case` file in a directory.
[[nodiscard]] std::vector<Case> read_cases(const std::filesystem::path& directory);

}  // namespace warplog::test
