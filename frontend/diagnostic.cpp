#include "frontend/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace warplog::frontend {
namespace {

/// Generated programs have very long lines. Only so many bytes on either side of the caret are shown.
constexpr std::size_t kContext = 100;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

bool is_control(char byte) { return (static_cast<unsigned char>(byte) < ' ' && byte != '\t') || byte == '\x7F'; }

/// One `fill` for each character of `text`. Tabs stay, so that the result is as wide on any terminal.
std::string cover(std::string_view text, char fill) {
  std::string result;
  for (const char byte : text) {
    if (!continues_character(byte)) result += byte == '\t' ? '\t' : fill;
  }
  return result;
}

std::string excerpt(const Diagnostic& diagnostic) {
  const std::string& line = diagnostic.source_line;
  const std::size_t caret = std::min<std::size_t>(std::max(diagnostic.position.column, 1U) - 1, line.size());
  std::size_t begin = caret - std::min(caret, kContext);
  std::size_t end = std::min(caret + kContext, line.size());
  while (begin < caret && continues_character(line[begin])) ++begin;
  while (end > caret && continues_character(line[end])) --end;

  const std::string before = (begin > 0 ? "..." : "") + line.substr(begin, caret - begin);
  std::string shown = before + line.substr(caret, end - caret) + (end < line.size() ? "..." : "");
  std::ranges::replace_if(shown, is_control, '?');

  std::string underline = cover(line.substr(caret, std::min<std::size_t>(diagnostic.length, end - caret)), '~');
  underline.replace(0, 1, "^");
  return fmt::format("{:>5} | {}\n{:>5} | {}{}\n", diagnostic.position.line, shown, "", cover(before, ' '), underline);
}

}  // namespace

std::string render(const Diagnostic& diagnostic) {
  const Position& position = diagnostic.position;
  std::string text = position.file;
  if (position.line > 0) text += fmt::format(":{}:{}", position.line, position.column);
  text += fmt::format(": {}: {}\n", diagnostic.severity == Severity::Error ? "error" : "warning", diagnostic.message);
  if (!diagnostic.source_line.empty()) text += excerpt(diagnostic);
  for (const std::string& note : diagnostic.notes) text += fmt::format("  note: {}\n", note);
  return text;
}

}  // namespace warplog::frontend
