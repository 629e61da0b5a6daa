#include "tests/system/case_file.hpp"

#include <functional>
#include <sstream>
#include <stdexcept>

namespace warplog::test {
namespace {

constexpr std::string_view kCaseMark = "=== ";
constexpr std::string_view kSectionMark = "--- ";

using LineSink = std::function<void(const std::string&)>;

LineSink append_to(std::string& text) {
  return [&text](const std::string& line) { text += line + '\n'; };
}

/// Gives what takes the section's lines, which is nothing if it has none.
LineSink open_section(Case& current, const std::string& heading, const std::string& place) {
  std::string keyword;
  std::string argument;
  std::istringstream(heading) >> keyword >> argument;
  if (keyword == "facts") return append_to(current.facts[argument]);
  if (keyword == "output") return append_to(current.outputs[argument]);
  if (keyword == "console") return append_to(current.console);
  if (keyword == "status") {
    current.status = argument;
    return [&current](const std::string& line) { current.mentions.push_back(line); };
  }
  if (keyword == "outputs-only") {
    current.needs_outputs_only = true;
    return nullptr;
  }
  if (keyword != "max-iterations") throw std::runtime_error(place + ": unknown section " + keyword);
  current.max_iterations = std::stoull(argument);
  return nullptr;
}

void parse_cases(const std::string& file, const std::string& text, std::vector<Case>& cases) {
  std::istringstream lines(text);
  std::size_t line_number = 0;
  LineSink sink;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = file + ":" + std::to_string(++line_number);
    if (line.empty()) continue;
    if (line.starts_with(kCaseMark)) {
      cases.push_back({.name = place + ": " + line.substr(kCaseMark.size())});
      sink = append_to(cases.back().program);
    } else if (line.starts_with(kSectionMark) && !cases.empty()) {
      sink = open_section(cases.back(), line.substr(kSectionMark.size()), place);
    } else if (sink) {
      sink(line);
    } else {
      throw std::runtime_error(place + ": this line belongs to no section");
    }
  }
}

}  // namespace

std::vector<Case> read_cases(const std::filesystem::path& directory) {
  std::vector<Case> cases;
  for (const auto& [name, text] : read_files(directory)) {
    if (name.ends_with(".case")) parse_cases(directory / name, text, cases);
  }
  return cases;
}

}  // namespace warplog::test
