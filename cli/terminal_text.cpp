#include "cli/terminal_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <optional>

namespace warplog::cli {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<wchar_t> code;  ///< None for a byte that is not UTF-8.

  [[nodiscard]] std::size_t width() const { return code ? std::max(wcwidth(*code), 0) : 1; }
};

Character take_character(std::string_view& text) {
  use_utf8();
  std::mbstate_t state{};
  wchar_t code = 0;
  const std::size_t length = std::max<std::size_t>(std::mbrtowc(&code, text.data(), text.size(), &state), 1);
  const Character character =
      length > text.size() ? Character{text.substr(0, 1)} : Character{text.substr(0, length), code};
  text.remove_prefix(character.bytes.size());
  return character;
}

bool reorders_text(wchar_t code) { return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069); }

std::string escaped(const Character& character) {
  if (character.bytes == "\n") return "\\n";
  if (character.bytes == "\r") return "\\r";
  if (character.bytes == "\t") return "\\t";
  if (character.bytes.size() > 1) return fmt::format("\\u{:04x}", static_cast<unsigned>(character.code.value()));
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(character.bytes.front()));
}

}  // namespace

void use_utf8() {
  static const locale_t utf8 = [] {
    const locale_t neutral = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return neutral != nullptr ? neutral : newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
  }();
  uselocale(utf8);
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string result;
  while (!text.empty()) {
    const Character character = take_character(text);
    const bool is_plain = character.code && std::iswcntrl(*character.code) == 0 && !reorders_text(*character.code);
    result += is_plain || kept.find(character.bytes) != std::string_view::npos ? character.bytes : escaped(character);
  }
  return result;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

std::string shortened(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string result;
  for (std::size_t used = 0;;) {
    const Character character = take_character(text);
    used += character.width();
    if (used >= width) return result + "…";
    result += character.bytes;
  }
}

}  // namespace warplog::cli
