#include "runtime/numerals.hpp"

#include <bit>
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

template <typename Number, typename Format>
std::errc parse_whole(std::string_view text, Number& number, Format format) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, format);
  return stop == end ? error : std::errc::invalid_argument;
}

std::errc parse_float(std::string_view digits, bool negative, Value& value) {
  const auto format = consume(digits, "0x") ? std::chars_format::hex : std::chars_format::general;
  if (digits.starts_with('-')) return std::errc::invalid_argument;
  double magnitude = 0;
  const std::errc error = parse_whole(digits, magnitude, format);
  value = std::bit_cast<Value>(negative ? -magnitude : magnitude);
  return error;
}

std::errc parse_integer(std::string_view digits, bool negative, Kind kind, Value& value) {
  const int base = consume(digits, "0x") ? 16 : consume(digits, "0b") ? 2 : 10;
  std::uint64_t magnitude = 0;
  if (const std::errc error = parse_whole(digits, magnitude, base); error != std::errc{}) return error;

  constexpr std::uint64_t kLargestNumber = std::numeric_limits<Value>::max();
  const bool fits = kind == Kind::Unsigned ? !negative : magnitude <= kLargestNumber + (negative ? 1 : 0);
  if (!fits) return std::errc::result_out_of_range;
  value = static_cast<Value>(negative ? 0 - magnitude : magnitude);
  return {};
}

}  // namespace

std::errc parse_numeral(std::string_view text, Kind kind, Value& value) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  const bool negative = consume(text, "-");
  if (!negative) consume(text, "+");
  return kind == Kind::Float ? parse_float(text, negative, value) : parse_integer(text, negative, kind, value);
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
