#include "cli/repl/macros.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "cli/repl/tokens.hpp"
#include "support/read_file.hpp"

namespace warplog::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto kLastingKeywords =
    std::to_array<std::string_view>({"define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif"});

}  // namespace

void Macros::learn(const Source& source) {
  if (source.text.find('#') == std::string::npos) return;
  for (Token line = next_token(source.text, 0); line.kind != Token::Kind::End;
       line = next_token(source.text, line.end())) {
    if (line.kind != Token::Kind::PreprocessorLine) continue;
    const Token keyword = preprocessor_keyword(line.text);
    const Token operand = next_token(line.text, keyword.end());
    if (std::ranges::count(kLastingKeywords, keyword.text) > 0) definitions_.append(line.text) += '\n';
    if (keyword.text == "define" || keyword.text == "undef") names_.emplace(operand.text);
    if (keyword.text == "include" && (operand.kind == Token::Kind::String || operand.text == "<")) {
      const std::string_view rest = line.text.substr(operand.begin + 1);
      learn_file(rest.substr(0, rest.find_first_of("\">")), source.origin.name);
    }
  }
}

void Macros::learn_file(std::string_view name, const fs::path& includer) {
  std::vector<fs::path> directories{includer.parent_path(), ""};
  directories.insert(directories.end(), include_directories_.begin(), include_directories_.end());
  for (const fs::path& directory : directories) {
    std::optional<std::string> text = read_file(directory / name);
    if (!text) continue;
    const fs::path file = fs::weakly_canonical(directory / name);
    if (!open_files_.insert(file).second) return;
    learn({std::move(*text), {(directory / name).string()}});
    open_files_.erase(file);
    return;
  }
}

Source Macros::apply(const Source& source) const {
  const auto may_expand = [&](const Token& token) {
    if (token.kind != Token::Kind::Word) return token.kind == Token::Kind::PreprocessorLine;
    // The preprocessor sees each part of a qualified name.
    for (std::size_t at = 0, end = 0; at < token.text.size(); at = end + 1) {
      end = std::min(token.text.find_first_of(".?", at), token.text.size());
      if (names_.contains(token.text.substr(at, end - at))) return true;
    }
    return false;
  };
  if (names_.empty() || std::ranges::none_of(tokens_of(source.text), may_expand)) return source;
  return {fmt::format("{}#line {} {:?}\n{}", definitions_, source.origin.line, source.origin.name, source.text),
          {"<macros>"}};
}

}  // namespace warplog::cli
