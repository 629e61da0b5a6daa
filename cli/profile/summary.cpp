#include "cli/profile/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <span>

#include "cli/profile/figures.hpp"

namespace warplog::cli {
namespace {

constexpr std::size_t kMostRules = 10;

/// Control characters, which a terminal would obey, count as spaces.
std::string on_one_line(const Profile::Rule& rule) {
  std::string line;
  for (const char character : rule.text.empty() ? place_of(rule) : rule.text) {
    const bool is_space = static_cast<unsigned char>(character) <= ' ' || character == '\x7F';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : character;
  }
  return line;
}

}  // namespace

void print_profile(const Receipt& receipt, std::ostream& stream) {
  if (!receipt.profile) return;
  const Profile& profile = *receipt.profile;
  const auto print_time = [&](double seconds) {
    stream << fmt::format("{:>9} {:>6} ", show_time(seconds), show_share(seconds, profile.seconds));
  };
  const auto print_other = [&](double seconds, const std::string& name) {
    print_time(seconds);
    stream << fmt::format("{:32}  ({})\n", "", name);
  };

  stream << fmt::format("{:>9} {:>6} {:>10} {:>10} {:>10}  rule\n", "time", "share", "work", "new rows", "duplicates");
  const std::size_t shown = std::min(profile.rules.size(), kMostRules);
  for (const Profile::Rule& rule : std::span(profile.rules).first(shown)) {
    print_time(rule.seconds);
    stream << fmt::format("{:>10} {:>10} {:>10}  {}\n", show_roughly(rule.work), show_roughly(rule.new_rows),
                          show_roughly(rule.duplicates), on_one_line(rule));
  }
  if (const auto rest = std::span(profile.rules).subspan(shown); !rest.empty())
    print_other(seconds_of(rest), fmt::format("{} more", rest.size()));
  for (const Profile::Activity& activity : profile.activities) print_other(activity.seconds, activity.name);
  print_other(profile.unexplained_seconds, "unexplained");
}

}  // namespace warplog::cli
