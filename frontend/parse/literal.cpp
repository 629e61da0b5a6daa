#include "frontend/parse/literal.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <memory>

#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

template <typename Number, typename... Base>
bool read_digits(std::string_view digits, Number& number, Base... base) {
  return std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), number, base...).ec ==
         std::errc{};
}

}  // namespace

Constant read_integer(std::string_view text, Span span, Reporter& reporter) {
  Constant constant{.form = text.ends_with('u') ? Constant::Form::Unsigned : Constant::Form::Integer, .span = span};
  int base = 10;
  if (text.starts_with("0x")) base = 16;
  if (text.starts_with("0b")) base = 2;
  if (read_digits(text.substr(base == 10 ? 0 : 2), constant.bits, base)) return constant;
  if (base == 10 && constant.form == Constant::Form::Integer) return read_float(text, span, reporter);
  reporter.error(span, quote(text) + " does not fit in 64 bits");
  return constant;
}

Constant read_float(std::string_view text, Span span, Reporter& reporter) {
  double value = 0;
  if (!read_digits(text, value)) reporter.error(span, quote(text) + " is out of the range of a float");
  return {.form = Constant::Form::Float, .span = span, .bits = std::bit_cast<std::uint64_t>(value)};
}

Constant read_ip_address(std::string_view text, Span span, Reporter& reporter) {
  std::uint32_t address = 0;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('.'));
    std::uint8_t byte = 0;
    if (!read_digits(part, byte)) reporter.error(span, "each part of an IP address must be at most 255");
    address = (address << 8U) | byte;
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  const bool negative = std::bit_cast<std::int32_t>(address) < 0;
  return {.negative = negative, .span = span, .bits = negative ? -address : address};
}

std::string read_string(std::string_view text, Span span, Reporter& reporter) {
  constexpr std::string_view kEscapes = "\"'\\abfnrtv";
  constexpr std::string_view kMeanings = "\"'\\\a\b\f\n\r\t\v";
  std::string bytes;
  for (std::uint32_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] != '\\') {
      if (text[at] != '\r' || text[at + 1] != '\n') bytes += text[at];
    } else if (const std::size_t escape = kEscapes.find(text[++at]); escape != std::string_view::npos) {
      bytes += kMeanings[escape];
    } else {
      reporter.error({span.begin + at - 1, span.begin + at + 1},
                     "unknown escape sequence " + quote(text.substr(at - 1, 2)), {R"(a backslash is written '\\')"});
    }
  }
  return bytes;
}

}  // namespace warplog::frontend
