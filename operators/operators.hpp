// What the front end reads and the back ends work out. Neither includes the other.
#pragma once

#include <cstdint>

namespace warplog::operators {

enum class Operator : std::uint8_t {
  Negate,
  BitNot,
  LogicalNot,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Power,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  ShiftRightUnsigned,
  LogicalAnd,
  LogicalOr,
  LogicalXor,
  ToNumber,
  ToUnsigned,
  ToFloat,
  Iteration,  ///< The rounds that the stratum's loop has finished. It has no argument.
  Min,
  Max,
  Abs,
  SquareRoot,
  Exp,
  Log,
  Floor,
  Ceil,
  Round,
};

enum class Aggregator : std::uint8_t { Count, Sum, Min, Max, Mean, User };

}  // namespace warplog::operators
