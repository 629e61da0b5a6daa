#pragma once

#include <optional>

#include "cli/arguments.hpp"
#include "cli/exit_status.hpp"
#include "cli/phases.hpp"
#include "cli/report.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {

/// Compiles, loads, evaluates and writes. Failures go to standard error and into the receipt; only the failure to write
/// the receipt itself is thrown. The database is left to the caller, who need not spend time on destroying it.
[[nodiscard]] ExitStatus run_batch(const Arguments& arguments, Phases& phases, std::optional<Database>& database,
                                   Report& report);

}  // namespace warplog::cli
