#include "frontend/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace warplog::frontend {
namespace {

bool same_letter(char left, char right) {
  return std::tolower(static_cast<unsigned char>(left)) == std::tolower(static_cast<unsigned char>(right));
}

/// How many insertions, deletions, replacements and swaps of neighbours lie between two names, whatever their case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  std::vector<std::size_t> second_last = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    second_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same_letter(from[i - 1], to[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(from[i - 1], to[j - 2]) && same_letter(from[i - 2], to[j - 1])) {
        row[j] = std::min(row[j], second_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> suggest(std::string_view name, const std::vector<std::string_view>& candidates) {
  constexpr std::size_t kLongestName = 256;  // A distance takes the product of two lengths.
  if (name.size() > kLongestName) return {};
  std::string_view best;
  std::size_t too_far = std::min<std::size_t>(name.size() / 3, 4) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() >= name.size() + too_far || name.size() >= candidate.size() + too_far) continue;
    if (const std::size_t distance = edit_distance(name, candidate); distance < too_far) {
      best = candidate;
      too_far = distance;
    }
  }
  if (best.empty()) return {};
  return {fmt::format("did you mean '{}'?", best)};
}

std::string either(const std::vector<std::string>& choices) {
  std::string text;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (i > 0) text += i + 1 == choices.size() ? " or " : ", ";
    text += choices[i];
  }
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMaxCharacters = 40;
  const std::string shown = fmt::format("{:.{}}", text.substr(0, text.find_first_of("\r\n")), kMaxCharacters);
  return fmt::format("'{}{}'", shown, shown.size() < text.size() ? "..." : "");
}

}  // namespace warplog::frontend
