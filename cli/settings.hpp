// What flags and the program's pragmas decide together. A flag comes first.
#pragma once

#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {

/// As the output directory.
constexpr std::string_view kStandardOutput = "-";

[[nodiscard]] std::string fact_directory(const Arguments& arguments, const Database& database);
[[nodiscard]] std::string output_directory(const Arguments& arguments, const Database& database);
[[nodiscard]] bool gives_warnings(const Options& options);
[[nodiscard]] bool opens_repl(const Arguments& arguments, const Database& database);

/// Compiles the program, or an empty one, into a database that can do all that is asked of it. Throws ProgramError.
[[nodiscard]] Database open_database(const Arguments& arguments);
/// A checkpoint or a saved folder, for the REPL.
[[nodiscard]] Database open_stored(const std::filesystem::path& path, const Arguments& arguments);

}  // namespace warplog::cli
