#include "cli/abbreviations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace warplog::cli {
namespace {

const FlagName* find_exactly(const std::string& spelling, std::span<const FlagName> flags) {
  const auto found = std::ranges::find(flags, spelling, &FlagName::spelling);
  return found == flags.end() ? nullptr : &*found;
}

const FlagName* find_by_start(const std::string& start, std::span<const FlagName> flags) {
  if (const FlagName* const exact = find_exactly(start, flags)) return exact;
  std::set<std::string> meanings;
  for (const FlagName& flag : flags)
    if (flag.spelling.starts_with(start)) meanings.insert(flag.spelling);
  // A flag that only adds words to another does not take that one's abbreviations away.
  if (!meanings.empty())
    std::erase_if(meanings,
                  [stem = *meanings.begin() + '-'](const std::string& name) { return name.starts_with(stem); });
  if (meanings.size() > 1)
    throw std::invalid_argument(fmt::format("{} is ambiguous: it may be {}", start, fmt::join(meanings, " or ")));
  return meanings.empty() ? nullptr : find_exactly(*meanings.begin(), flags);
}

/// In a word of short flags, such as `-wF`, the first that takes a value takes the rest of the word, if there is any.
bool ends_without_its_value(const std::string& letters, std::span<const FlagName> flags) {
  for (std::size_t at = 1; at < letters.size(); ++at) {
    const FlagName* const flag = find_exactly({'-', letters[at]}, flags);
    if (flag != nullptr && flag->takes_value) return at + 1 == letters.size();
  }
  return false;
}

}  // namespace

std::vector<std::string> expand_abbreviations(std::vector<std::string> words, std::span<const FlagName> flags) {
  for (std::size_t at = 0; at < words.size() && words[at] != "--"; ++at) {
    std::string& word = words[at];
    const std::string name = word.substr(0, word.find('='));
    if (name.size() > 2 && name.starts_with("--")) {
      const FlagName* const flag = find_by_start(name, flags);
      if (flag == nullptr) continue;
      if (flag->takes_value && word == name) ++at;
      word.replace(0, name.size(), flag->spelling);
      if (flag->takes_value && word == flag->spelling + '=') {
        word.pop_back();
        words.emplace(words.begin() + static_cast<std::ptrdiff_t>(++at));
      }
    } else if (word.starts_with('-') && ends_without_its_value(word, flags)) {
      ++at;
    }
  }
  return words;
}

}  // namespace warplog::cli
