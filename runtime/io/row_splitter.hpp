#pragma once

#include <cstddef>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/transfer.hpp"

namespace warplog::runtime {

/// Cuts a text into rows, and rows into fields. A row is a line, unless RFC 4180's quotes hold a line end.
class RowSplitter {
 public:
  /// Both must outlive it.
  RowSplitter(std::string_view text, const Dialect& dialect);

  /// The text from the next row on.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// The next row's fields, but no more than `wanted`. They are valid until the next call. Throws BadFact.
  std::span<const std::string_view> next_row(std::size_t wanted);
  /// Whether that row went on past the wanted fields.
  [[nodiscard]] bool had_more() const { return had_more_; }

 private:
  std::string_view take_line();
  void split_plain(std::size_t wanted);
  void split_quoted(std::size_t wanted);
  std::string_view without_doubled_quotes(std::string_view field);

  std::string_view rest_;
  std::string_view delimiter_;
  char line_end_;
  bool rfc4180_;
  bool merges_delimiters_;
  bool had_more_ = false;
  bool brackets_protect_;  // A record holds commas, so between brackets they do not end a field.
  std::vector<std::string_view> fields_;
  std::forward_list<std::string> rewritten_;  // Those fields that are not a part of the text.
};

}  // namespace warplog::runtime
