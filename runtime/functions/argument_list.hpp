#pragma once

#include <bit>
#include <span>
#include <string_view>

#include "frontend/program.hpp"
#include "runtime/functions/call_guard.hpp"
#include "runtime/record_table.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// A cast can make a number pass for a symbol, whose text is then empty.
inline const char* c_string(const SymbolTable& symbols, frontend::Value symbol) {
  return symbols.contains(symbol) ? symbols.text(symbol).data() : "";
}

/// A functor's arguments as a program would write them. It serves a signal handler, so it neither allocates nor throws,
/// as the writers of files do.
struct ArgumentList {
  using Value = frontend::Value;

  std::span<const frontend::ValueType> types;
  const SymbolTable& symbols;
  const RecordTable& records;
  const FunctorCall::Sink& sink;
  int compounds_left = 16;  ///< A list may be very long.

  void add(std::span<const frontend::Column> columns, std::span<const Value> values) {
    if (values.size() != columns.size()) return say("?");
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const frontend::Column& column = columns[at];
      if (at > 0) say(", ");
      column.type ? add_compound(types[*column.type], values[at]) : sink(scalar(column.kind, values[at]));
    }
  }

 private:
  void say(std::string_view text) const { sink(text); }

  [[nodiscard]] FunctorCall::Token scalar(frontend::Kind kind, Value value) const {
    if (kind == frontend::Kind::Symbol) return c_string(symbols, value);
    if (kind == frontend::Kind::Float) return std::bit_cast<double>(value);
    if (kind == frontend::Kind::Unsigned) return static_cast<std::uint64_t>(value);
    return value;
  }

  void add_compound(const frontend::ValueType& type, Value value) {
    using Form = frontend::ValueType::Form;
    if (type.form == Form::Record && value == frontend::kNil) return say("nil");
    if (compounds_left-- <= 0) return say("...");
    if (type.form == Form::Enumeration) return add_branch(type, value, 0);
    if (type.form == Form::Algebraic) {
      const std::span<const Value> pair = records.fields(2, value);
      return pair.empty() ? say("?") : add_branch(type, pair[0], pair[1]);
    }
    say("[");
    add(type.fields, records.fields(type.fields.size(), value));
    say("]");
  }

  void add_branch(const frontend::ValueType& type, Value number, Value payload) {
    if (static_cast<std::size_t>(number) >= type.branches.size()) return say("?");
    const auto& [name, fields] = type.branches[static_cast<std::size_t>(number)];
    say("$");
    say(name);
    say("(");
    add(fields, fields.size() == 1 ? std::span<const Value>(&payload, 1) : records.fields(fields.size(), payload));
    say(")");
  }
};

}  // namespace warplog::runtime
