#pragma once

#include "cli/arguments.hpp"

namespace warplog::cli {

/// Writes what `-o`, `-g` and `-G` ask for, and returns the program's warnings. Throws ProgramError and OutputError.
[[nodiscard]] std::string generate(const Arguments& arguments);

}  // namespace warplog::cli
