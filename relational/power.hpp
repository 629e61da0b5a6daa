// Powers and logarithms of doubles. The host's and the device's libraries round them differently, and a last bit
// decides whether two rows are equal. So both use these, which work in 106 bits and round once.
#pragma once

#include <cmath>

#include "relational/portable.hpp"

namespace warplog::relational {
namespace double_double {

struct Number {
  double high;
  double low;
};

WARPLOG_SHARED Number sum(double a, double b) {
  const double high = a + b;
  const double from_b = high - a;
  return {high, (a - (high - from_b)) + (b - from_b)};
}

WARPLOG_SHARED Number operator+(Number a, Number b) {
  const Number highs = sum(a.high, b.high);
  return sum(highs.high, highs.low + a.low + b.low);
}

WARPLOG_SHARED Number operator*(Number a, Number b) {
  const double high = a.high * b.high;
  return sum(high, std::fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high));
}

WARPLOG_SHARED Number operator/(Number a, Number b) {
  const double high = a.high / b.high;
  return sum(high, (a + b * Number{-high, 0}).high / b.high);
}

WARPLOG_SHARED Number ln2() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; }

/// Of a positive, finite number.
WARPLOG_SHARED_COLD Number log(double x) {
  int exponent = 0;
  double fraction = std::frexp(x, &exponent);
  if (fraction < 0.75) {
    fraction *= 2;
    --exponent;
  }
  const Number ratio = sum(fraction, -1) / sum(fraction, 1);
  Number series{0, 0};
  for (int odd = 45; odd > 0; odd -= 2)
    series = series * ratio * ratio + Number{2, 0} / Number{static_cast<double>(odd), 0};
  return series * ratio + ln2() * Number{static_cast<double>(exponent), 0};
}

WARPLOG_SHARED_COLD double exp(Number x) {
  const double doublings = std::rint(x.high / ln2().high);
  const Number rest = x + ln2() * Number{-doublings, 0};
  Number series{1, 0};
  for (int term = 24; term > 0; --term) series = series * rest / Number{static_cast<double>(term), 0} + Number{1, 0};
  return std::ldexp(series.high, static_cast<int>(doublings));
}

}  // namespace double_double

/// Past this exponent, in either direction, a power of e is infinite or 0.
constexpr double kBeyondDoubles = 800;

WARPLOG_SHARED double exponential(double x) {
  if (std::isnan(x)) return x;
  if (std::fabs(x) > kBeyondDoubles) return x > 0 ? HUGE_VAL : 0;
  return double_double::exp({x, 0});
}

WARPLOG_SHARED double logarithm(double x) {
  if (x == 0) return -HUGE_VAL;
  // Of infinity, NaN and negative numbers, the root is the same as the logarithm.
  return x > 0 && std::isfinite(x) ? double_double::log(x).high : std::sqrt(x);
}

WARPLOG_SHARED_COLD double power(double x, double y) {
  // The cases that IEEE 754 spells out are exact in every library.
  if (x == 0 || y == 0 || !std::isfinite(x) || !std::isfinite(y) || (x < 0 && y != std::rint(y))) return std::pow(x, y);
  if (y == 2) return x * x;
  const double sign = x < 0 && y / 2 != std::rint(y / 2) ? -1 : 1;
  const double_double::Number log = double_double::log(std::fabs(x));
  if (std::fabs(log.high * y) > kBeyondDoubles) return sign * (log.high * y > 0 ? HUGE_VAL : 0);
  return sign * double_double::exp(log * double_double::Number{y, 0});
}

}  // namespace warplog::relational
