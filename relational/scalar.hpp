// Operations on single values. Integers wrap around, and shifts use the low six bits of their distance.
#pragma once

#include <cstring>
#include <type_traits>

#include "operators/operators.hpp"
#include "relational/portable.hpp"
#include "relational/power.hpp"

namespace warplog::relational {

using operators::Operator;

/// How a value's bits are read.
enum class Domain : u8 { Signed, Unsigned, Float, Symbol };

enum class Test : u8 { Equal, NotEqual, Less, LessEqual };

template <class To, class From>
WARPLOG_SHARED To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// Processors disagree on the bits of the NaNs that they make, so every one becomes the one that x86-64 makes.
WARPLOG_SHARED Value from_double(double number) {
  constexpr u64 kNan = 0xFFF8000000000000;
  return std::isnan(number) ? static_cast<Value>(kNan) : same_bits<Value>(number);
}

WARPLOG_SHARED double to_double(Domain domain, Value value) {
  if (domain == Domain::Float) return same_bits<double>(value);
  return domain == Domain::Unsigned ? static_cast<double>(static_cast<u64>(value)) : static_cast<double>(value);
}

/// Cuts off the fraction. What does not fit becomes the least number, as on x86-64.
WARPLOG_SHARED Value to_integer(double number) {
  return std::fabs(number) < 0x1p63 ? static_cast<Value>(number) : INT64_MIN;
}

/// Maps values to numbers in the order of sorted output. `ranks` gives each symbol's place among all of them.
WARPLOG_SHARED u64 sort_key(Domain domain, Value value, const Value* ranks) {
  constexpr u64 kSign = u64{1} << 63;
  const auto bits = static_cast<u64>(value);
  if (domain == Domain::Symbol) return static_cast<u64>(ranks[bits]);
  if (domain == Domain::Unsigned) return bits;
  return domain == Domain::Float && value < 0 ? ~bits : bits ^ kSign;
}

/// Undoes `sort_key` for a number.
WARPLOG_SHARED Value from_sort_key(Domain domain, u64 key) {
  constexpr u64 kSign = u64{1} << 63;
  if (domain == Domain::Unsigned) return static_cast<Value>(key);
  return static_cast<Value>(domain == Domain::Float && key < kSign ? ~key : key ^ kSign);
}

/// NaNs sort at both ends. Adding this wraps the upper ones around, so that any number beats them all.
WARPLOG_SHARED u64 nans_of_one_sign(Domain domain) { return domain == Domain::Float ? (u64{1} << 52) - 1 : 0; }

/// Maps the values of a `min` or a `max` to keys of which the greatest wins.
WARPLOG_SHARED u64 extreme_key(bool is_min, Domain domain, Value value) {
  const u64 key = sort_key(domain, value, nullptr);
  return (is_min ? ~key : key) + nans_of_one_sign(domain);
}

WARPLOG_SHARED Value from_extreme_key(bool is_min, Domain domain, u64 key) {
  key -= nans_of_one_sign(domain);
  return from_sort_key(domain, is_min ? ~key : key);
}

template <class T>
WARPLOG_SHARED bool holds(Test test, T a, T b) {
  if (test == Test::Equal) return a == b;
  if (test == Test::NotEqual) return a != b;
  return test == Test::Less ? a < b : a <= b;
}

WARPLOG_SHARED bool holds(Test test, Domain domain, Value a, Value b, const Value* ranks) {
  if (domain == Domain::Float) return holds(test, same_bits<double>(a), same_bits<double>(b));
  return holds(test, sort_key(domain, a, ranks), sort_key(domain, b, ranks));
}

WARPLOG_SHARED_COLD Value apply_to_floats(Operator operation, double a, double b) {
  switch (operation) {
    case Operator::Negate:
      return same_bits<Value>(a) ^ INT64_MIN;
    case Operator::ToNumber:
      return to_integer(a);
    case Operator::ToUnsigned:
      return a >= 0x1p63 ? to_integer(a - 0x1p63) ^ INT64_MIN : to_integer(a);
    case Operator::ToFloat:
      return same_bits<Value>(a);
    case Operator::Add:
      return from_double(a + b);
    case Operator::Subtract:
      return from_double(a - b);
    case Operator::Multiply:
      return from_double(a * b);
    case Operator::Divide:
      return from_double(a / b);
    case Operator::Min:
      return from_double(std::isnan(a) ? b : lesser(a, b));
    case Operator::Max:
      return from_double(std::isnan(a) ? b : greater(a, b));
    case Operator::Abs:
      return from_double(std::fabs(a));
    case Operator::SquareRoot:
      return from_double(std::sqrt(a));
    case Operator::Exp:
      return from_double(exponential(a));
    case Operator::Log:
      return from_double(logarithm(a));
    // Adding 0 turns -0 into 0, which atoms would tell apart.
    case Operator::Floor:
      return from_double(std::floor(a) + 0.0);
    case Operator::Ceil:
      return from_double(std::ceil(a) + 0.0);
    case Operator::Round:
      return from_double(std::round(a) + 0.0);
    default:
      return from_double(power(a, b));
  }
}

WARPLOG_SHARED_COLD u64 integer_power(u64 base, u64 exponent, bool is_signed) {
  // A negative exponent gives a fraction, which is cut to 0 unless the base is 1 or -1.
  if (is_signed && static_cast<Value>(exponent) < 0 && base != 1 && base != ~u64{0}) return 0;
  u64 result = 1;
  for (; exponent != 0; exponent /= 2, base *= base)
    if (exponent % 2 == 1) result *= base;
  return result;
}

WARPLOG_SHARED_COLD u64 quotient(u64 a, u64 b, bool is_signed) {
  if (!is_signed) return a / b;
  // The least number divided by -1 would trap.
  return b == ~u64{0} ? 0 - a : static_cast<u64>(static_cast<Value>(a) / static_cast<Value>(b));
}

WARPLOG_SHARED u64 apply_to_integers(Operator operation, u64 a, u64 b, bool is_signed, bool a_is_less) {
  switch (operation) {
    case Operator::Negate:
      return 0 - a;
    case Operator::BitNot:
      return ~a;
    case Operator::LogicalNot:
      return a == 0 ? 1 : 0;
    case Operator::Add:
      return a + b;
    case Operator::Subtract:
      return a - b;
    case Operator::Multiply:
      return a * b;
    case Operator::Divide:
      return quotient(a, b, is_signed);
    case Operator::Modulo:
      return a - quotient(a, b, is_signed) * b;
    case Operator::Power:
      return integer_power(a, b, is_signed);
    case Operator::BitAnd:
      return a & b;
    case Operator::BitOr:
      return a | b;
    case Operator::BitXor:
      return a ^ b;
    case Operator::ShiftLeft:
      return a << b % 64;
    case Operator::ShiftRight:
      return is_signed ? static_cast<u64>(static_cast<Value>(a) >> b % 64) : a >> b % 64;
    case Operator::ShiftRightUnsigned:
      return a >> b % 64;
    case Operator::LogicalAnd:
      return a != 0 && b != 0 ? 1 : 0;
    case Operator::LogicalOr:
      return a != 0 || b != 0 ? 1 : 0;
    case Operator::LogicalXor:
      return (a != 0) != (b != 0) ? 1 : 0;
    case Operator::ToNumber:
    case Operator::ToUnsigned:
    case Operator::Floor:
    case Operator::Ceil:
    case Operator::Round:
      return a;
    case Operator::Abs:
      return is_signed && static_cast<Value>(a) < 0 ? 0 - a : a;
    case Operator::ToFloat:
      return same_bits<u64>(to_double(is_signed ? Domain::Signed : Domain::Unsigned, static_cast<Value>(a)));
    case Operator::Min:
      return a_is_less ? a : b;
    default:
      return a_is_less ? b : a;
  }
}

/// Whether the operation is undefined when its second operand is 0.
WARPLOG_SHARED bool divides(Operator operation, Domain domain) {
  return domain != Domain::Float && (operation == Operator::Divide || operation == Operator::Modulo);
}

/// An operation on one value ignores `b`.
WARPLOG_SHARED Value apply(Operator operation, Domain domain, Value a, Value b, const Value* ranks) {
  if (domain == Domain::Float) return apply_to_floats(operation, same_bits<double>(a), same_bits<double>(b));
  return static_cast<Value>(apply_to_integers(operation, static_cast<u64>(a), static_cast<u64>(b),
                                              domain == Domain::Signed, holds(Test::Less, domain, a, b, ranks)));
}

}  // namespace warplog::relational
