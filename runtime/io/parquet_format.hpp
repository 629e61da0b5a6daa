#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/io/format.hpp"

namespace warplog::runtime {

extern const Format kParquet;

/// The kinds that a relation needs for all of a file's columns. Throws InputError.
[[nodiscard]] std::vector<frontend::Kind> parquet_kinds(const std::filesystem::path& file, const std::string& relation);

}  // namespace warplog::runtime
