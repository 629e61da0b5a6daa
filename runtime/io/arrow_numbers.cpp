#include "runtime/io/arrow_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>
#include <utility>

#include "runtime/io/bad_fact.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using frontend::Value;

template <class Integer>
Value convert(Integer integer, Kind kind) {
  if (kind == Kind::Float) {
    const auto bits = static_cast<std::uint64_t>(integer);
    const std::uint64_t magnitude = std::cmp_less(integer, 0) ? 0 - bits : bits;
    const int digits = std::numeric_limits<std::uint64_t>::digits - std::countl_zero(magnitude);
    if (digits - std::countr_zero(magnitude) <= std::numeric_limits<double>::digits)
      return std::bit_cast<Value>(static_cast<double>(integer));
  } else if (kind == Kind::Number ? std::in_range<std::int64_t>(integer) : std::in_range<std::uint64_t>(integer)) {
    return static_cast<Value>(integer);
  }
  throw BadFact(fmt::format("{} does not fit its type", integer));
}

/// nanoarrow's own conversion gets subnormal half floats wrong.
double float_at(const ArrowArrayView& view, std::int64_t index) {
  if (view.storage_type != NANOARROW_TYPE_HALF_FLOAT) return ArrowArrayViewGetDoubleUnsafe(&view, index);
  constexpr int kFractionBits = 10;
  constexpr int kExponentMask = 0x1f;
  constexpr int kSignBit = 0x8000;
  constexpr int kLeastPower = -24;
  const int bits = view.buffer_views[1].data.as_uint16[view.offset + index];
  if ((bits >> kFractionBits & kExponentMask) != 0) return ArrowArrayViewGetDoubleUnsafe(&view, index);
  const double magnitude = std::ldexp(bits & ~kSignBit, kLeastPower);
  return (bits & kSignBit) != 0 ? -magnitude : magnitude;
}

std::int64_t to_days(std::int64_t milliseconds) {
  constexpr std::int64_t kPerDay = 86'400'000;
  if (milliseconds % kPerDay != 0) throw BadFact(fmt::format("the date {} ms is not a whole day", milliseconds));
  return milliseconds / kPerDay;
}

std::int64_t to_microseconds(std::int64_t count, ArrowTimeUnit unit) {
  constexpr std::int64_t kStep = 1000;
  if (unit == NANOARROW_TIME_UNIT_MICRO) return count;
  if (unit == NANOARROW_TIME_UNIT_NANO) {
    if (count % kStep == 0) return count / kStep;
    throw BadFact(fmt::format("the time {} ns is not a whole number of microseconds; round it first", count));
  }
  std::int64_t microseconds = 0;
  if (__builtin_mul_overflow(count, unit == NANOARROW_TIME_UNIT_MILLI ? kStep : kStep * kStep, &microseconds))
    throw BadFact("the time's microseconds do not fit in 64 bits");
  return microseconds;
}

Value decimal_at(const ArrowSchemaView& type, const ArrowArrayView& array, std::int64_t index, Kind kind) {
  static_assert(std::endian::native == std::endian::little);
  ArrowDecimal decimal;
  ArrowDecimalInit(&decimal, type.decimal_bitwidth, type.decimal_precision, type.decimal_scale);
  ArrowArrayViewGetDecimalUnsafe(&array, index, &decimal);
  const std::int64_t low = ArrowDecimalGetIntUnsafe(&decimal);
  if (decimal.n_words <= 1) return convert(low, kind);
  const auto high_words_are = [&](std::uint64_t word) {
    return std::ranges::count(std::span(decimal.words + 1, decimal.n_words - 1), word) == decimal.n_words - 1;
  };
  if (high_words_are(0)) return convert(decimal.words[0], kind);
  if (low < 0 && high_words_are(~std::uint64_t{0})) return convert(low, kind);
  throw BadFact("the decimal's unscaled value does not fit in 64 bits");
}

/// It is stored as an integer, whose unit only its metadata tell.
bool is_period(const ArrowSchemaView& type) {
  return std::string_view(type.extension_name.data, static_cast<std::size_t>(type.extension_name.size_bytes)) ==
         "pandas.period";
}

}  // namespace

bool is_text(ArrowType type) {
  switch (type) {
    case NANOARROW_TYPE_STRING:
    case NANOARROW_TYPE_LARGE_STRING:
    case NANOARROW_TYPE_STRING_VIEW:
    case NANOARROW_TYPE_BINARY:
    case NANOARROW_TYPE_LARGE_BINARY:
    case NANOARROW_TYPE_BINARY_VIEW:
    case NANOARROW_TYPE_FIXED_SIZE_BINARY:
      return true;
    default:
      return false;
  }
}

Value number_at(const ArrowSchemaView& type, const ArrowArrayView& array, std::int64_t index, Kind kind) {
  const bool takes_floats = kind == Kind::Float;
  const auto integer = [&] { return ArrowArrayViewGetIntUnsafe(&array, index); };
  switch (type.type) {
    case NANOARROW_TYPE_INT64:
      if (is_period(type)) throw BadFact("a period has no one time; convert it with to_timestamp");
      [[fallthrough]];
    case NANOARROW_TYPE_BOOL:
    case NANOARROW_TYPE_INT8:
    case NANOARROW_TYPE_INT16:
    case NANOARROW_TYPE_INT32:
    case NANOARROW_TYPE_UINT8:
    case NANOARROW_TYPE_UINT16:
    case NANOARROW_TYPE_UINT32:
      return convert(integer(), kind);
    case NANOARROW_TYPE_UINT64:
      return convert(ArrowArrayViewGetUIntUnsafe(&array, index), kind);
    case NANOARROW_TYPE_HALF_FLOAT:
    case NANOARROW_TYPE_FLOAT:
    case NANOARROW_TYPE_DOUBLE:
      if (takes_floats) return std::bit_cast<Value>(float_at(array, index));
      break;
    case NANOARROW_TYPE_DATE32:
    case NANOARROW_TYPE_DATE64:
      if (!takes_floats) return convert(type.type == NANOARROW_TYPE_DATE32 ? integer() : to_days(integer()), kind);
      break;
    case NANOARROW_TYPE_TIMESTAMP:
    case NANOARROW_TYPE_DURATION:
    case NANOARROW_TYPE_TIME32:
    case NANOARROW_TYPE_TIME64:
      if (!takes_floats) return convert(to_microseconds(integer(), type.time_unit), kind);
      break;
    case NANOARROW_TYPE_DECIMAL32:
    case NANOARROW_TYPE_DECIMAL64:
    case NANOARROW_TYPE_DECIMAL128:
    case NANOARROW_TYPE_DECIMAL256:
      if (!takes_floats) return decimal_at(type, array, index, kind);
      break;
    default:
      break;
  }
  throw BadFact(fmt::format("expected {}, found Arrow's {}", takes_floats ? "floats or integers" : "integers",
                            ArrowTypeString(type.type)));
}

}  // namespace warplog::runtime
