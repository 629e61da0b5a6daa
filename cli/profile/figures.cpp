#include "cli/profile/figures.hpp"

#include <fmt/format.h>

#include <array>

namespace warplog::cli {
namespace {

/// To three digits, in the first unit that needs no more.
std::string in_units(double amount, double step, std::span<const char* const> units) {
  std::size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= step;
  const int decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}{}", amount, decimals, units[unit]);
}

}  // namespace

std::string show_time(double seconds) { return in_units(seconds * 1e6, 1000, std::array{" µs", " ms", " s"}); }

std::string show_share(double part, double whole) { return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0); }

std::string show_bytes(std::uint64_t bytes) {
  return in_units(static_cast<double>(bytes), 1024, std::array{" B", " KiB", " MiB", " GiB", " TiB"});
}

std::string show_count(std::uint64_t count) {
  return count < 1000 ? fmt::to_string(count) : fmt::format("{},{:03}", show_count(count / 1000), count % 1000);
}

std::string show_roughly(double count) {
  return count >= 1e15 ? fmt::format("{:.1e}", count) : in_units(count, 1000, std::array{"", " k", " M", " G", " T"});
}

std::string place_of(const Profile::Rule& rule) {
  return rule.line == 0 ? "warplog's own rules" : fmt::format("{}:{}", rule.file, rule.line);
}

double seconds_of(std::span<const Profile::Rule> rules) {
  double seconds = 0;
  for (const Profile::Rule& rule : rules) seconds += rule.seconds;
  return seconds;
}

}  // namespace warplog::cli
