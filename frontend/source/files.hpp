// The names and kinds of a program's files.
#pragma once

#include <filesystem>
#include <string>

namespace warplog::frontend {

/// Never throws. False for a pipe or a device, which could not be read a second time.
[[nodiscard]] bool is_plain_file(const std::filesystem::path& path);

/// One spelling for all the paths that lead to a file.
[[nodiscard]] std::string canonical_name(const std::filesystem::path& path);

}  // namespace warplog::frontend
