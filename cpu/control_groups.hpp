// The limits of the control groups that hold this process, in version 1 or 2. A group's ancestors limit it too.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace warplog::cpu {

/// How many bytes the process may still take. `root` is where `proc` and `sys` are found.
std::optional<std::uint64_t> memory_left_in_control_groups(const std::filesystem::path& root = "/");

/// How many cores the quota of processor time keeps busy, rounded up.
std::optional<std::uint64_t> cores_of_control_groups(const std::filesystem::path& root = "/");

}  // namespace warplog::cpu
