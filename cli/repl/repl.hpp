#pragma once

#include <optional>

#include "cli/arguments.hpp"
#include "cli/exit_status.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {

/// Carries out the entries of standard input. `database` is empty, or has the program that has run with that receipt.
/// Throws if the device or a standard stream fails.
[[nodiscard]] ExitStatus run_repl(const Arguments& arguments, std::optional<Database>& database,
                                  std::optional<Receipt> receipt);

}  // namespace warplog::cli
