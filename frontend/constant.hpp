// A literal as written, before its context has decided its type.
#pragma once

#include <cstdint>
#include <optional>

#include "frontend/program.hpp"
#include "frontend/source_manager.hpp"

namespace warplog::frontend {

struct Constant {
  enum class Form : std::uint8_t {
    Integer,   ///< `1`, which may be a number, an unsigned or a float.
    Unsigned,  ///< `1u`
    Float,     ///< `1.0`, or an integer of more than 64 bits.
    String,
  };

  Form form = Form::Integer;
  bool negative = false;
  Span span;
  std::uint64_t bits = 0;  ///< The magnitude (for a float, its bits), or the number of the symbol.

  /// Nothing if the literal is not of that kind, or is out of its range.
  [[nodiscard]] std::optional<Value> as(Kind kind) const;
};

}  // namespace warplog::frontend
