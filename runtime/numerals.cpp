#include "runtime/numerals.hpp"

#include <bit>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <limits>

namespace warplog::runtime {
namespace {

using frontend::Kind;
using frontend::Value;

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void skip_white_space(std::string_view& text) {
  while (!text.empty() && (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r'))) text.remove_prefix(1);
}

/// As in C, `0x` with no digit after it is a zero and a letter.
bool consume_hexadecimal_prefix(std::string_view& text, std::string_view prefix) {
  return text.size() > 2 && text.starts_with(prefix) && std::isxdigit(static_cast<unsigned char>(text[2])) != 0 &&
         consume(text, prefix);
}

template <typename Number, typename Format>
std::errc take_digits(std::string_view& text, Number& number, Format format) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number, format);
  text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  return error;
}

std::errc take_float(std::string_view& text, bool negative, Value& value) {
  if (text.starts_with('-')) return std::errc::invalid_argument;
  const bool hexadecimal = consume_hexadecimal_prefix(text, "0x") || consume_hexadecimal_prefix(text, "0X");
  double magnitude = 0;
  const std::errc error =
      take_digits(text, magnitude, hexadecimal ? std::chars_format::hex : std::chars_format::general);
  value = std::bit_cast<Value>(negative ? -magnitude : magnitude);
  return error;
}

std::errc take_integer(std::string_view& text, bool negative, Kind kind, Value& value) {
  const int base = consume_hexadecimal_prefix(text, "0x") ? 16 : consume(text, "0b") ? 2 : 10;
  std::uint64_t magnitude = 0;
  if (const std::errc error = take_digits(text, magnitude, base); error != std::errc{}) return error;

  constexpr std::uint64_t kLargestNumber = std::numeric_limits<Value>::max();
  const bool fits = kind == Kind::Unsigned ? !negative : magnitude <= kLargestNumber + (negative ? 1 : 0);
  if (!fits) return std::errc::result_out_of_range;
  value = static_cast<Value>(negative ? 0 - magnitude : magnitude);
  return {};
}

}  // namespace

std::errc take_numeral(std::string_view& text, Kind kind, Value& value) {
  skip_white_space(text);
  const bool negative = consume(text, "-");
  if (!negative) consume(text, "+");
  return kind == Kind::Float ? take_float(text, negative, value) : take_integer(text, negative, kind, value);
}

std::errc parse_numeral(std::string_view text, Kind kind, Value& value) {
  if (kind == Kind::Number) {
    // Nearly every field is plain digits.
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc{} && stop == text.data() + text.size()) return error;
  }
  const std::errc error = take_numeral(text, kind, value);
  skip_white_space(text);
  return text.empty() ? error : std::errc::invalid_argument;
}

char* format_numeral(char* out, Kind kind, Value value) {
  char* const limit = out + kMaxNumeralLength;
  if (kind == Kind::Float) {
    constexpr int kDigits = std::numeric_limits<double>::max_digits10;
    return std::to_chars(out, limit, std::bit_cast<double>(value), std::chars_format::general, kDigits).ptr;
  }
  if (kind == Kind::Unsigned) return std::to_chars(out, limit, static_cast<std::uint64_t>(value)).ptr;
  return std::to_chars(out, limit, value).ptr;
}

}  // namespace warplog::runtime
