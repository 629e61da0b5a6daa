// Enough of the language's lexer to tell where statements end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace warplog::cli {

constexpr std::string_view kBlanks = " \t\r\n\f\v";

constexpr auto kDirectives = std::to_array<std::string_view>(
    {".comp", ".decl", ".demand", ".functor", ".include", ".init", ".input", ".iterate", ".lattice", ".limitsize",
     ".number_type", ".once", ".output", ".override", ".plan", ".pragma", ".printsize", ".symbol_type", ".type"});

struct Token {
  enum class Kind : std::uint8_t {
    End,
    Unclosed,  ///< A string, a comment or a preprocessor's line that goes on beyond the text.
    Word,      ///< With all parts of a qualified name.
    Number,
    String,
    Directive,
    Stop,
    PreprocessorLine,
    Mark,  ///< `:-`, `?-`, or any other single byte.
  };

  Kind kind = Kind::End;
  std::size_t begin = 0;
  std::string_view text;

  [[nodiscard]] std::size_t end() const { return begin + text.size(); }
  [[nodiscard]] bool is_one_of(std::string_view marks) const {
    return kind == Kind::Mark && marks.find(text.front()) != std::string_view::npos;
  }
};

[[nodiscard]] bool is_word_byte(char byte);
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// The first from `at` on, past blanks and comments.
[[nodiscard]] Token next_token(std::string_view text, std::size_t at);
[[nodiscard]] std::vector<Token> tokens_of(std::string_view text);

/// The word after the `#` of a preprocessor's line.
[[nodiscard]] Token preprocessor_keyword(std::string_view line);

}  // namespace warplog::cli
