// The files in which the command tells of a run. These functions throw OutputError.
#pragma once

#include <filesystem>
#include <string_view>

namespace warplog::cli {

/// Leaves things as they are.
void check_report_file(const std::filesystem::path& file);
void write_report_file(const std::filesystem::path& file, std::string_view text);
/// The same for a process whose signals are not ours to handle.
void replace_file(const std::filesystem::path& file, std::string_view text);

}  // namespace warplog::cli
