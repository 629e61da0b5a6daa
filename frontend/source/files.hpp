// Reading a program's files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace warplog::frontend {

/// The file's bytes or, with the reason in `errno`, nothing.
[[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& path);

/// Never throws. A pipe or a device is no such file: it could not be read a second time.
[[nodiscard]] bool is_plain_file(const std::filesystem::path& path);

/// One spelling for all the paths that lead to a file.
[[nodiscard]] std::string canonical_name(const std::filesystem::path& path);

}  // namespace warplog::frontend
