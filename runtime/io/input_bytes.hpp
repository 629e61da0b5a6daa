#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>

namespace warplog::runtime {

/// All of a file, inflated if it is in gzip's format, whatever its name. Throws std::runtime_error with the cause.
[[nodiscard]] std::string read_all(const std::filesystem::path& file);
/// All that is left of a stream. Throws std::runtime_error with the cause.
[[nodiscard]] std::string read_all(std::istream& stream);

}  // namespace warplog::runtime
