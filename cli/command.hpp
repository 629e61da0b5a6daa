#pragma once

#include <optional>

#include "cli/arguments.hpp"
#include "cli/phases.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {

using ReplRunner = ExitStatus (*)(const Arguments&, std::optional<Database>&, std::optional<Receipt>);

/// All of `main`, for the command or, with an image, for a generated program. Only the command has a REPL.
/// The database is left to the caller, who need not spend time on destroying it.
[[nodiscard]] ExitStatus run_command(int argc, char** argv, std::optional<standalone::Image> image, ReplRunner repl,
                                     std::optional<Database>& database);
/// The same once the arguments are known.
[[nodiscard]] ExitStatus run_command(const Arguments& arguments, Phases& phases, ReplRunner repl,
                                     std::optional<Database>& database);

}  // namespace warplog::cli
