#include "cli/repl/completion.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "cli/repl/commands.hpp"
#include "cli/repl/tokens.hpp"

namespace warplog::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string_view> dotted_names() {
  std::vector<std::string_view> names;
  for (const Command& command : commands()) names.push_back(command.name);
  names.insert(names.end(), kDirectives.begin(), kDirectives.end());
  return names;
}

/// Whether the word after `before` is the last argument of a command that ends with a path.
bool wants_path(std::string_view before) {
  const std::vector<Token> tokens = tokens_of(before);
  if (tokens.size() < 2 || tokens.front().kind != Token::Kind::Stop) return false;
  const Command* const command = find_command("." + std::string(tokens[1].text));
  return command != nullptr && tokens.size() == 1 + command->most_words &&
         (command->usage.find("FILE") != std::string_view::npos || command->usage == "DIR");
}

std::set<std::string> files_beside(const std::string& typed) {
  const std::string folder = typed.substr(0, typed.rfind('/') + 1);
  std::set<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator file(folder.empty() ? "." : folder, error), end; file != end; file.increment(error))
    paths.insert(folder + file->path().filename().string() + (file->is_directory(error) ? "/" : ""));
  return paths;
}

Completion starting_with(const std::string& typed, const std::set<std::string>& words) {
  Completion completion{typed};
  for (auto word = words.lower_bound(typed); word != words.end() && word->starts_with(typed); ++word)
    completion.candidates.push_back(*word);
  return completion;
}

/// What is left of the longer name without the start and the end that the two share.
std::size_t difference(std::string_view left, std::string_view right) {
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  left.remove_prefix(start);
  right.remove_prefix(start);
  const auto end = std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first - left.rbegin();
  return std::max(left.size(), right.size()) - static_cast<std::size_t>(end);
}

}  // namespace

Completion complete(std::string_view line, const std::set<std::string>& relations) {
  if (const std::size_t word = line.rfind(' ') + 1; wants_path(line.substr(0, word))) {
    const std::string typed(line.substr(word));
    return starting_with(typed, files_beside(typed));
  }
  const auto start =
      std::find_if(line.rbegin(), line.rend(), [](char byte) { return !is_word_byte(byte) && byte != '.'; });
  const std::string typed(start.base(), line.end());
  if (!typed.starts_with('.')) return starting_with(typed, relations);
  std::set<std::string> names;
  for (const std::string_view name : dotted_names()) names.insert(std::string(name) + ' ');
  return starting_with(typed, names);
}

std::optional<std::string_view> suggest_command(std::string_view mistyped) {
  constexpr std::size_t kMostDifference = 2;
  const auto distance = [&](std::string_view name) {
    const std::size_t changed = difference(mistyped, name);
    return name.starts_with(mistyped) ? std::min(changed, kMostDifference) : changed;
  };
  const std::string_view closest = std::ranges::min(dotted_names(), {}, distance);
  return distance(closest) <= kMostDifference ? std::optional(closest) : std::nullopt;
}

}  // namespace warplog::cli
