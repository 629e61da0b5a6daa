// A profile's figures, as people read them.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>

#include "warplog/profile.hpp"

namespace warplog::cli {

[[nodiscard]] std::string show_time(double seconds);
[[nodiscard]] std::string show_share(double part, double whole);
[[nodiscard]] std::string show_bytes(std::uint64_t bytes);
/// Such as `1,234,567`.
[[nodiscard]] std::string show_count(std::uint64_t count);
/// Such as `1.23 M`.
[[nodiscard]] std::string show_roughly(double count);
[[nodiscard]] std::string show_roughly(std::integral auto count) { return show_roughly(static_cast<double>(count)); }

[[nodiscard]] std::string place_of(const Profile::Rule& rule);
[[nodiscard]] double seconds_of(std::span<const Profile::Rule> rules);

}  // namespace warplog::cli
