// Makes sense of fact files as people and their tools save them. A file that Soufflé accepts keeps its meaning,
// unless CR alone ends its lines.
#pragma once

#include <span>
#include <string_view>

#include "frontend/program.hpp"
#include "runtime/io/transfer.hpp"

namespace warplog::runtime {

/// More lines than this without a number are a file of the wrong kind, not a heading.
inline constexpr std::size_t kMostHeadingLines = 4;

/// Ends a warning that the parameter silences.
inline constexpr std::string_view kVerbatimHint = " (verbatim=true silences this)";

[[nodiscard]] bool is_blank(std::string_view field);

/// Whether a field is that name, apart from case and from what stands between and around its words.
[[nodiscard]] bool spells_name(std::string_view field, std::string_view name);

/// A row may well equal names such as a and b.
[[nodiscard]] inline bool has_telling_name(const frontend::Column& column) { return column.name.size() > 1; }

/// Whether a line fills no more than a title would of a table with `width` columns.
[[nodiscard]] bool is_title(std::span<const std::string_view> fields, std::size_t width);

/// CR if the text has no LF.
[[nodiscard]] char infer_line_end(std::string_view text);

/// Finds the line end, whether fields are quoted and, if the program names no delimiter and the text has no tab, the
/// one that its last row suggests.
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

 private:
  [[nodiscard]] bool holds_a_number(Fields fields) const;

  const frontend::Relation& relation_;
  const Dialect& dialect_;
  bool has_numbers_;
  bool only_symbols_;
  bool starts_with_number_ = false;
};

}  // namespace warplog::runtime
