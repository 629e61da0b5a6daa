#include "frontend/constant.hpp"

#include <bit>
#include <limits>

namespace warplog::frontend {

std::optional<Value> Constant::as(Kind kind) const {
  switch (kind) {
    case Kind::Number: {
      const std::uint64_t largest = std::uint64_t{std::numeric_limits<Value>::max()} + (negative ? 1 : 0);
      if (form != Form::Integer || bits > largest) break;
      return static_cast<Value>(negative ? -bits : bits);
    }
    case Kind::Unsigned:
      if ((form != Form::Integer && form != Form::Unsigned) || negative) break;
      return static_cast<Value>(bits);
    case Kind::Float: {
      if (form != Form::Integer && form != Form::Float) break;
      const double magnitude = form == Form::Float ? std::bit_cast<double>(bits) : static_cast<double>(bits);
      return std::bit_cast<Value>(negative ? -magnitude : magnitude);
    }
    case Kind::Symbol:
      if (form != Form::String) break;
      return static_cast<Value>(bits);
    case Kind::Record:
      break;
  }
  return std::nullopt;
}

}  // namespace warplog::frontend
