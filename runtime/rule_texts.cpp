#include "runtime/rule_texts.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>

namespace warplog::runtime {

void add_rule_texts(Profile& profile, const frontend::Program& program,
                    std::span<const frontend::WrittenRule> written) {
  using Place = std::tuple<std::string, std::uint32_t, std::uint32_t>;
  std::map<Place, std::string> texts;
  std::map<Place, std::size_t> copies;  // The instances of a component share their places.
  for (const auto& [text, at] : written) {
    if (!texts.try_emplace({at.file, at.line, at.column}, text).second) ++copies[{at.file, at.line, at.column}];
  }
  for (const auto& [place, count] : copies) texts[place] += fmt::format("  // and {} more from this place", count);
  for (const frontend::Relation& relation : program.relations) {
    std::string& text = texts[{relation.position.file, relation.position.line, relation.position.column}];
    if (text.empty() || text.starts_with(".decl ")) text += (text.empty() ? ".decl " : ", ") + relation.name;
  }
  for (Profile::Rule& rule : profile.rules) rule.text = texts[{rule.file, rule.line, rule.column}];
}

}  // namespace warplog::runtime
