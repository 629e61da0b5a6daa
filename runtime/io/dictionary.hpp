// The values of a column, as every format sees them.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/record_table.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

struct Rows {
  std::vector<frontend::Value> values;  ///< Row after row.
  std::uint64_t count = 0;              ///< The values cannot tell it for a relation with no columns.
};

/// A record or a value of an algebraic type, taken apart.
struct Compound {
  const frontend::Branch* branch = nullptr;  ///< Null for a record.
  std::span<const frontend::Column> fields;
  std::span<const frontend::Value> values;
};

/// Turns symbols, records and branches into values, and back. Its const members may run on many threads at once.
class Dictionary {
 public:
  using Value = frontend::Value;

  /// All three must outlive it.
  Dictionary(std::span<const frontend::ValueType> types, SymbolTable& symbols, RecordTable& records)
      : types_(types), symbols_(symbols), records_(records) {}

  /// Null for a column of numbers or symbols.
  [[nodiscard]] const frontend::ValueType* type_of(const frontend::Column& column) const {
    return column.type ? &types_[*column.type] : nullptr;
  }

  Value intern(std::string_view text) { return symbols_.intern(text); }
  std::vector<Value> intern_all(const SymbolTable& others) { return symbols_.intern_all(others); }
  /// `branch` is one of the type's, or null for a record.
  Value pack(const frontend::ValueType& type, const frontend::Branch* branch, std::span<const Value> fields);

  // A cast can make a value that its type does not have. For such a one, the members below throw OutputError.

  [[nodiscard]] std::string_view text(Value symbol) const;
  /// Nil has no parts. `depth` counts the values around this one, and exposes one that contains itself.
  [[nodiscard]] Compound unpack(const frontend::ValueType& type, Value value, std::size_t depth) const;

  /// Orders rows by their content: nil first, branches by name, and then field by field.
  [[nodiscard]] std::strong_ordering compare(std::span<const frontend::Column> columns, std::span<const Value> left,
                                             std::span<const Value> right) const;

 private:
  std::span<const frontend::ValueType> types_;
  SymbolTable& symbols_;
  RecordTable& records_;
};

[[nodiscard]] inline bool is_compound(const frontend::Column& column) { return column.type.has_value(); }
[[nodiscard]] inline bool is_symbol(const frontend::Column& column) { return column.kind == frontend::Kind::Symbol; }
[[nodiscard]] inline bool is_numeric(const frontend::Column& column) {
  return !is_compound(column) && !is_symbol(column);
}

[[nodiscard]] inline bool is_nil(const frontend::ValueType& type, frontend::Value value) {
  return type.form == frontend::ValueType::Form::Record && value == frontend::kNil;
}

}  // namespace warplog::runtime
