// The kinds that operators and built-in functors take and give.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "frontend/syntax.hpp"

namespace warplog::frontend {

struct Overload {
  std::vector<Kind> operands;  ///< The last stands for any that follow.
  Kind result = Kind::Number;

  [[nodiscard]] Kind operand(std::size_t index) const {
    return index < operands.size() ? operands[index] : operands.back();
  }
};

struct Builtin {
  std::size_t fewest_operands = 0;
  std::size_t most_operands = 0;
  std::vector<Overload> overloads;
};

/// Of an operation or an intrinsic. `ord` takes any type, and has no overload for that reason.
[[nodiscard]] const Builtin& builtin_of(const syntax::Expression& expression);

/// Whether it takes any number as a float, and gives one.
constexpr bool is_real_function(Operator op) {
  return op == Operator::SquareRoot || op == Operator::Exp || op == Operator::Log;
}

/// `+`, `cat`.
[[nodiscard]] std::string_view builtin_name(const syntax::Expression& expression);

}  // namespace warplog::frontend
