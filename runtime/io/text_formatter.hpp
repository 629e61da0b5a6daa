#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/text_buffer.hpp"
#include "runtime/io/transfer.hpp"

namespace warplog::runtime {

/// Spells rows as Soufflé does. It changes nothing outside itself, so each thread may have one.
class TextFormatter {
 public:
  using Value = frontend::Value;

  /// The first three must outlive it.
  TextFormatter(std::span<const frontend::Column> columns, const Dialect& dialect, const Dictionary& dictionary,
                bool starts_file)
      : columns_(columns), dialect_(dialect), dictionary_(dictionary), is_at_start_(starts_file) {}

  /// Appends the row and its line end, or gives up if the buffer overflows. Throws OutputError.
  void append_row(std::span<const Value> row, TextBuffer& out);
  /// False once a symbol has been written that a reader would split.
  [[nodiscard]] bool is_faithful() const { return is_faithful_; }

 private:
  /// A record or a branch, and how many of its fields have been written.
  struct Open {
    Compound parts;
    std::size_t done = 0;
  };

  void append_field(const frontend::Column& column, Value value, TextBuffer& out);
  void begin_value(const frontend::Column& column, Value value, TextBuffer& out);
  void append_symbol(std::string_view text, TextBuffer& out);

  std::span<const frontend::Column> columns_;
  const Dialect& dialect_;
  const Dictionary& dictionary_;
  bool is_at_start_;
  bool is_faithful_ = true;
  std::vector<Open> open_;  // A long list is a deep record, too deep for recursion.
};

}  // namespace warplog::runtime
