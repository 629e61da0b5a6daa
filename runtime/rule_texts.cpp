#include "runtime/rule_texts.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string_view>
#include <tuple>

namespace warplog::runtime {
namespace {

using Lines = std::vector<std::string>;

/// A pipe has been read already, and might never end.
Lines read_lines(const std::string& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return {};
  std::ifstream stream(file);
  Lines lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(std::move(line));
  return lines;
}

std::string_view trim_end(std::string_view text) { return text.substr(0, text.find_last_not_of(" \t\r") + 1); }

/// Up to the first line that ends in a full stop, or before a blank one, as a macro may hide the stop.
std::string statement_at(const Lines& lines, std::size_t first) {
  constexpr std::size_t kMostLines = 24;
  std::string text;
  for (std::size_t at = first; at < std::min(lines.size(), first + kMostLines); ++at) {
    const std::string_view line = trim_end(lines[at]);
    if (line.empty()) break;
    text.append(at == first ? "" : "\n").append(line);
    if (line.ends_with('.') || trim_end(line.substr(0, line.rfind("//"))).ends_with('.')) break;
  }
  return text.erase(0, text.find_first_not_of(" \t"));
}

}  // namespace

void add_rule_texts(Profile& profile, const frontend::Program& program,
                    std::span<const frontend::WrittenRule> written) {
  std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, std::string> texts;
  for (const auto& [text, at] : written) texts.try_emplace({at.file, at.line, at.column}, text);
  for (const frontend::Relation& relation : program.relations) {
    std::string& text = texts[{relation.position.file, relation.position.line, relation.position.column}];
    if (text.empty() || text.starts_with(".decl ")) text += (text.empty() ? ".decl " : ", ") + relation.name;
  }
  std::map<std::string, Lines> files;
  for (Profile::Rule& rule : profile.rules) {
    rule.text = texts[{rule.file, rule.line, rule.column}];
    if (!rule.text.empty() || rule.line == 0) continue;
    if (!files.contains(rule.file)) files[rule.file] = read_lines(rule.file);
    rule.text = statement_at(files[rule.file], rule.line - 1);
  }
}

}  // namespace warplog::runtime
