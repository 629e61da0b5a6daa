#include "runtime/io/bad_fact.hpp"

#include <fmt/format.h>

namespace warplog::runtime {
namespace {

using frontend::Kind;

constexpr std::size_t kLongestQuotation = 60;

std::string_view describe(Kind kind) {
  if (kind == Kind::Number) return "a number (a signed 64-bit integer)";
  if (kind == Kind::Unsigned) return "an unsigned (a 64-bit integer from 0 up)";
  return "a float";
}

std::string quote(std::string_view text) {
  if (text.empty()) return "nothing";
  return fmt::format("{:?}{}", text.substr(0, kLongestQuotation), text.size() > kLongestQuotation ? "..." : "");
}

}  // namespace

BadFact BadFact::expected(std::string_view what, std::string_view found) {
  return BadFact{fmt::format("expected {}, found {}", what, quote(found))};
}

BadFact BadFact::numeral(Kind kind, std::string_view found, std::errc error) {
  return BadFact{fmt::format("expected {}, found {}{}", describe(kind), quote(found),
                             error == std::errc::result_out_of_range ? ", which is out of range" : "")};
}

}  // namespace warplog::runtime
