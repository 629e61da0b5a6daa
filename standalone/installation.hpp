// Finds the other files of the build tree, archive or wheel that the running command belongs to.
#pragma once

#include <filesystem>

namespace warplog::standalone {

/// The folder with `bin/souffle` and `include/souffle`. Throws Error if the command has been copied away from it.
[[nodiscard]] std::filesystem::path find_souffle_prefix();

/// The shared library or, if it is not there, just its name, for the system's loader to search.
[[nodiscard]] std::filesystem::path find_library();

}  // namespace warplog::standalone
