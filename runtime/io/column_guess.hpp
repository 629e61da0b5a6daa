#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "frontend/program.hpp"

namespace warplog::runtime {

/// The columns of a text file that no declaration describes, judged by its first 65,536 rows. None if it has no
/// row. Throws InputError.
[[nodiscard]] std::vector<frontend::Kind> guess_columns(const std::filesystem::path& file, const std::string& relation);

}  // namespace warplog::runtime
