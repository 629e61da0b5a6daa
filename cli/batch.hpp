#pragma once

#include "cli/arguments.hpp"
#include "cli/exit_status.hpp"

namespace warplog::cli {

/// Compiles, loads, evaluates and writes. Failures go to standard error and into the receipt; only the failure to write
/// the receipt itself is thrown.
[[nodiscard]] ExitStatus run_batch(const Arguments& arguments);

}  // namespace warplog::cli
