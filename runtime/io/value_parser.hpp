#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"

namespace warplog::runtime {

/// Reads the text of a field as a value. A long list is a deep record, so it keeps a stack of its own.
class ValueParser {
 public:
  using Value = frontend::Value;

  explicit ValueParser(Dictionary& dictionary) : dictionary_(dictionary) {}

  /// Throws BadFact.
  Value parse(std::string_view field, const frontend::Column& column);

 private:
  /// A record or a branch whose closing bracket is still to come.
  struct Open {
    const frontend::ValueType* type = nullptr;
    const frontend::Branch* branch = nullptr;
    std::span<const frontend::Column> fields;
    std::size_t first_value = 0;

    [[nodiscard]] char closer() const { return branch == nullptr ? ']' : ')'; }
  };

  Value parse_compound(const frontend::Column& column);
  void begin_value(const frontend::Column& column);
  void begin_record(const frontend::ValueType& type);
  void begin_branch(const frontend::ValueType& type);
  Value take_symbol();
  Value take_quoted_symbol();
  Value take_number(frontend::Kind kind);
  std::string_view take_until(std::string_view stops);
  void skip_spaces();
  bool accept(std::string_view token);
  void expect(char token);

  Dictionary& dictionary_;
  std::string_view rest_;
  std::vector<Open> open_;
  std::vector<Value> values_;  // The fields so far of all that is open.
};

}  // namespace warplog::runtime
