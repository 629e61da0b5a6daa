// Makes sense of fact files as people and their tools save them. Nothing here changes a file that Soufflé accepts.
#pragma once

#include <span>
#include <string_view>

#include "frontend/program.hpp"
#include "runtime/io/transfer.hpp"

namespace warplog::runtime {

/// Finds the line end and, if the program names no delimiter and the text has no tab, the one that its last row
/// suggests.
[[nodiscard]] Dialect infer_dialect(std::string_view text, const frontend::Relation& relation, Dialect dialect);

/// Tells the lines that are no rows from their fields.
class LineJudge {
 public:
  using Fields = std::span<const std::string_view>;

  /// Both must outlive it.
  LineJudge(const frontend::Relation& relation, const Dialect& dialect);

  /// An empty row or a comment, which may stand anywhere.
  [[nodiscard]] bool is_filler(std::string_view line, Fields fields) const;
  /// Whether a line above the first row is a title or a header.
  [[nodiscard]] bool is_heading(Fields fields) const { return has_numbers_ && !holds_a_number(fields); }
  [[nodiscard]] bool repeats_column_names(Fields fields) const;

 private:
  [[nodiscard]] bool holds_a_number(Fields fields) const;

  const frontend::Relation& relation_;
  const Dialect& dialect_;
  bool has_numbers_;
  bool only_symbols_;
  bool starts_with_number_ = false;
};

}  // namespace warplog::runtime
