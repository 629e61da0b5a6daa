#include "python/native/facts.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "python/native/values.hpp"

namespace warplog::python {
namespace {

/// As _times.py calls it.
constexpr std::string_view kInteger = "an integer";

bool is_null(nb::handle field, Type type) {
  if (type == Type::Record) return false;
  // pandas marks a missing text with NaN.
  if (PyFloat_Check(field.ptr())) return type != Type::Float && std::isnan(PyFloat_AsDouble(field.ptr()));
  return field.is_none() || (!is_builtin(field) && is_missing(field));
}

}  // namespace

Facts::Facts(nb::handle iterable, std::string relation, std::vector<Column> columns, bool skips_nulls)
    : relation_(std::move(relation)), columns_(std::move(columns)), units_(columns_.size()) {
  constexpr std::size_t kRowsBetweenSignals = 1 << 16;
  std::vector<nb::object> fields;
  std::size_t number = 0;
  for (const nb::handle row : iterable) {
    if (++number % kRowsBetweenSignals == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
    fields.clear();
    if (is_row(row)) {
      for (const nb::handle field : row) fields.push_back(nb::borrow(field));
    } else {
      fields.push_back(nb::borrow(row));
    }
    try {
      if (fields.size() != columns_.size()) {
        rows_.emplace_back(fields.size());  // The library refuses it for its length.
      } else if (skips_nulls && has_null(fields)) {
        skipped_.push_back(number);
      } else {
        rows_.push_back(convert(fields));
      }
    } catch (const InputError& error) {
      throw InputError(relation_ + ": row " + std::to_string(number) + ": " + error.what());
    }
  }
}

InputError Facts::renumbered(const InputError& error) const {
  const std::string start = relation_ + ": row ";
  const std::string_view message = error.what();
  if (!message.starts_with(start)) return error;
  std::size_t number = 0;
  const char* const rest = std::from_chars(message.data() + start.size(), message.data() + message.size(), number).ptr;
  for (const std::size_t skipped : skipped_) number += skipped <= number ? 1 : 0;
  return InputError(start + std::to_string(number) + rest);
}

bool Facts::has_null(std::span<const nb::object> fields) const {
  return !std::ranges::equal(fields, columns_,
                             [](nb::handle field, const Column& column) { return !is_null(field, column.type); });
}

Row Facts::convert(std::span<const nb::object> fields) {
  Row row;
  row.reserve(fields.size());
  try {
    for (const nb::object& field : fields) row.push_back(convert(field, row.size()));
  } catch (const InputError& error) {
    throw InputError("column " + std::to_string(row.size() + 1) + " (" + columns_[row.size()].name +
                     "): " + error.what());
  }
  return row;
}

Value Facts::convert(nb::handle field, std::size_t column) {
  const Type type = columns_[column].type;
  const bool takes_integers = type == Type::Number || type == Type::Unsigned;
  if (!is_builtin(field)) {
    if (is_missing(field)) return convert(nb::none(), column);
    std::optional<Count> count = count_time(field);
    if (count && !takes_integers)
      throw InputError("a time goes into a number column, not a " + std::string(to_string(type)) + " column");
    if (!count && takes_integers) count = count_decimal(field);
    if (count) {
      require_same_unit(count->unit, column);
      return std::move(count->integer);
    }
  }
  if (field.is_none() && type != Type::Record) throw InputError("expected a value, found null");
  Value value = to_value(field);
  if (takes_integers &&
      (std::holds_alternative<std::int64_t>(value.variant()) || std::holds_alternative<std::uint64_t>(value.variant())))
    require_same_unit(kInteger, column);
  return value;
}

/// Otherwise 1.5 would be less than 1.25, and a date less than a time on the day before.
void Facts::require_same_unit(std::string_view unit, std::size_t column) {
  std::string& earlier = units_[column];
  if (earlier.empty()) earlier = unit;
  if (earlier != unit)
    throw InputError("found " + std::string(unit) + " below " + earlier + "; give the whole column one type and scale");
}

}  // namespace warplog::python
