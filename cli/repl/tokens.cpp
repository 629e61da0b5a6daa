#include "cli/repl/tokens.hpp"

#include <algorithm>

namespace warplog::cli {
namespace {

using Kind = Token::Kind;

constexpr std::size_t kUnclosed = std::string_view::npos;

/// Their words may be parts of names.
constexpr auto kUnreservedDirectives = std::to_array<std::string_view>({".demand", ".iterate"});

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

char byte_at(std::string_view text, std::size_t at) { return at < text.size() ? text[at] : '\0'; }

std::size_t end_of_word(std::string_view text, std::size_t at) {
  while (is_word_byte(byte_at(text, at))) ++at;
  return at;
}

/// `.type T` is one, but the end of `c.type(x)` is not.
bool is_directive_at(std::string_view text, std::size_t at) {
  const std::size_t end = end_of_word(text, at + 1);
  const std::string_view word = text.substr(at, end - at);
  const bool may_end_name = at > 0 && kBlanks.find(text[at - 1]) == std::string_view::npos;
  if (may_end_name && std::ranges::count(kUnreservedDirectives, word) > 0) return false;
  return byte_at(text, end) != '(' && byte_at(text, end) != '.' && std::ranges::count(kDirectives, word) > 0;
}

/// A name's dots lead to letters, and a number's to digits.
std::size_t end_of_dotted(std::string_view text, std::size_t at) {
  const bool is_number = is_digit(text[at]);
  for (at = end_of_word(text, at); byte_at(text, at) == '.'; at = end_of_word(text, at + 1)) {
    const char next = byte_at(text, at + 1);
    if (!is_word_byte(next) || is_digit(next) != is_number || is_directive_at(text, at)) break;
    if (text.substr(at + 1).starts_with("?-")) break;
  }
  return at;
}

/// Just past the first `closer` that no backslash escapes.
std::size_t end_of_escaped(std::string_view text, std::size_t at, char closer) {
  for (++at; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == closer) return at + 1;
  }
  return kUnclosed;
}

std::size_t end_of_preprocessor_line(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '\n';) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) return std::min(text.find('\n', at), text.size());
    if (rest.starts_with("/*")) {
      if (at = text.find("*/", at + 2); at == kUnclosed) return kUnclosed;
    }
    const std::size_t string_end = rest.front() == '"' ? end_of_escaped(text, at, '"') : kUnclosed;
    if (string_end != kUnclosed && string_end <= text.find('\n', at)) {
      at = string_end;
    } else {
      at += rest.starts_with("\\\r\n") ? 3 : rest.starts_with("\\\n") ? 2 : 1;
    }
  }
  return at == text.size() && text.ends_with('\n') ? kUnclosed : at;
}

}  // namespace

bool is_word_byte(char byte) {
  return is_digit(byte) || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' || byte == '?';
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

Token next_token(std::string_view text, std::size_t at) {
  const auto up_to = [&](std::size_t end, Kind kind) {
    return Token{end == kUnclosed ? Kind::Unclosed : kind, at, text.substr(at, end - at)};
  };
  while ((at = text.find_first_not_of(kBlanks, at)) < text.size()) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) {
      at = text.find('\n', at);
      continue;
    }
    if (rest.starts_with("/*")) {
      const std::size_t close = text.find("*/", at + 2);
      if (close == kUnclosed) return up_to(kUnclosed, Kind::Unclosed);
      at = close + 2;
      continue;
    }
    if (rest.starts_with(":-") || rest.starts_with("?-")) return up_to(at + 2, Kind::Mark);
    if (constexpr std::string_view kChoice = "choice-domain"; rest.starts_with(kChoice))
      return up_to(at + kChoice.size(), Kind::Word);
    if (is_word_byte(rest.front()))
      return up_to(end_of_dotted(text, at), is_digit(rest.front()) ? Kind::Number : Kind::Word);
    if (rest.front() == '"') return up_to(end_of_escaped(text, at, '"'), Kind::String);
    if (rest.front() == '#') return up_to(end_of_preprocessor_line(text, at), Kind::PreprocessorLine);
    if (rest.front() != '.') return up_to(at + 1, Kind::Mark);
    return is_directive_at(text, at) ? up_to(end_of_word(text, at + 1), Kind::Directive) : up_to(at + 1, Kind::Stop);
  }
  return {Kind::End, text.size()};
}

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (Token token = next_token(text, 0); token.kind != Kind::End; token = next_token(text, token.end()))
    tokens.push_back(token);
  return tokens;
}

Token preprocessor_keyword(std::string_view line) { return next_token(line, 1); }

}  // namespace warplog::cli
