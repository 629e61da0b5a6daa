#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "warplog/export.hpp"

namespace warplog {

class Value;

struct Nil {
  bool operator==(const Nil&) const = default;
};

struct Record {
  std::vector<Value> fields;
  bool operator==(const Record&) const = default;
};

/// A value of an algebraic type.
struct Branch {
  std::string name;  ///< Without the `$`.
  std::vector<Value> fields;
  bool operator==(const Branch&) const = default;
};

/// What stands in one column of a row. An integer may go to any numeric column that holds it exactly.
class Value {
 public:
  using Variant = std::variant<Nil, std::int64_t, std::uint64_t, double, std::string, Record, Branch>;

  /// Records and branches that cross as values may be nested this deep.
  static constexpr std::size_t kMaxDepth = 4000;

  // NOLINTBEGIN(*-explicit-*): rows are written as lists of plain values.
  Value(Nil /*nil*/ = {}) {}
  Value(std::signed_integral auto number) : variant_(std::int64_t{number}) {}
  Value(std::unsigned_integral auto number) : variant_(std::uint64_t{number}) {}
  Value(double number) : variant_(number) {}
  Value(std::string symbol) : variant_(std::move(symbol)) {}
  Value(std::string_view symbol) : variant_(std::string(symbol)) {}
  Value(const char* symbol) : variant_(std::string(symbol)) {}
  Value(Record record) : variant_(std::move(record)) {}
  Value(Branch branch) : variant_(std::move(branch)) {}
  // NOLINTEND(*-explicit-*)

  [[nodiscard]] const Variant& variant() const { return variant_; }
  /// Throws std::bad_variant_access if it holds something else.
  template <class T>
  [[nodiscard]] const T& as() const {
    return std::get<T>(variant_);
  }

  bool operator==(const Value&) const = default;

 private:
  Variant variant_;
};

using Row = std::vector<Value>;

enum class Type : std::uint8_t { Number, Unsigned, Float, Symbol, Record, Algebraic };

struct Column {
  std::string name;
  Type type = Type::Number;
  bool operator==(const Column&) const = default;
};

/// As a program writes it: `7`, `"a"`, `[1, nil]`, `$Leaf(2.5)`.
[[nodiscard]] WARPLOG_API std::string to_string(const Value& value);
/// `number`, `unsigned`, `float`, `symbol`, `record` or `algebraic`.
[[nodiscard]] WARPLOG_API std::string_view to_string(Type type);

}  // namespace warplog
