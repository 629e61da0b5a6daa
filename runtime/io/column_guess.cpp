#include "runtime/io/column_guess.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <string>

#include "runtime/io/bad_fact.hpp"
#include "runtime/io/format.hpp"
#include "runtime/io/row_splitter.hpp"
#include "runtime/io/saved_text.hpp"
#include "runtime/numerals.hpp"
#include "support/byte_order_mark.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using Fields = std::vector<std::string>;

constexpr std::size_t kMostRows = 1 << 16;

/// Empty lines and comments are left out.
std::vector<Fields> first_rows(std::string_view text, const Dialect& dialect) {
  std::vector<Fields> rows;
  for (RowSplitter splitter(text, dialect); !splitter.rest().empty() && rows.size() < kMostRows;) {
    const bool is_filler = splitter.rest().find_first_of("#\r\n") == 0;
    const auto fields = splitter.next_row(std::numeric_limits<std::size_t>::max());
    if (!is_filler) rows.emplace_back(fields.begin(), fields.end());
  }
  return rows;
}

/// Spaces are no delimiter here, as nothing tells them from those within a symbol.
std::vector<Fields> split(std::string_view text) {
  const char line_end = infer_line_end(text);
  std::vector<Fields> rows = first_rows(text, {.line_end = line_end});
  if (text.find('\t') != std::string_view::npos) return rows;
  for (const char* const delimiter : {";", ","}) {
    try {
      std::vector<Fields> parted = first_rows(text, {.delimiter = delimiter, .rfc4180 = true, .line_end = line_end});
      const auto is_alike = [&](const Fields& row) { return row.size() > 1 && row.size() == parted.back().size(); };
      if (std::ranges::all_of(parted, is_alike)) return parted;
    } catch (const BadFact&) {
      continue;
    }
  }
  return rows;
}

bool reads_as(Kind kind, const Fields& row, std::size_t column) {
  frontend::Value value = 0;
  return column < row.size() && parse_numeral(row[column], kind, value) == std::errc{};
}

std::vector<Kind> kinds_of(std::span<const Fields> rows) {
  std::vector<Kind> kinds(rows.back().size(), Kind::Symbol);
  for (std::size_t column = 0; column < kinds.size(); ++column) {
    for (const Kind kind : {Kind::Float, Kind::Unsigned, Kind::Number}) {
      if (std::ranges::all_of(rows, [&](const Fields& row) { return reads_as(kind, row, column); }))
        kinds[column] = kind;
    }
  }
  return kinds;
}

}  // namespace

std::vector<Kind> guess_columns(const std::filesystem::path& file, const std::string& relation) {
  const InputBytes bytes = open_input(file, file.native(), {relation});
  const std::string_view text = bytes.view();
  const std::vector<Fields> rows = split(without_byte_order_mark(text));
  if (rows.empty()) return {};
  // Titles, and a row with no number at all, are a heading if the rows below have some. The reader will skip them.
  const auto is_text = [&](std::size_t row) {
    return std::ranges::all_of(kinds_of({&rows[row], 1}), [](Kind kind) { return kind == Kind::Symbol; });
  };
  const auto is_title_line = [&](std::size_t row) {
    return is_title(std::vector<std::string_view>(rows[row].begin(), rows[row].end()), rows.back().size());
  };
  std::size_t first = 0;
  while (first + 1 < rows.size() && first < kMostHeadingLines && is_text(first))
    if (!is_title_line(first++)) break;
  return kinds_of(std::span(rows).subspan(first));
}

}  // namespace warplog::runtime
