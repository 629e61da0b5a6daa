#include "runtime/io/text_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/errors.hpp"
#include "runtime/io/bad_fact.hpp"
#include "runtime/io/row_splitter.hpp"
#include "runtime/io/saved_text.hpp"
#include "runtime/io/value_parser.hpp"

namespace warplog::runtime {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// More lines than this without a number are a file of the wrong kind, not a heading.
constexpr std::size_t kMostHeadingLines = 4;

/// A fact file's text, and what it takes to read any run of its rows.
class TextReader {
 public:
  TextReader(std::string_view text, std::string_view origin, const frontend::Relation& relation, const Dialect& dialect)
      : text_(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0)),
        origin_(origin),
        relation_(relation),
        dialect_(infer_dialect(text_, relation, dialect)),
        judge_(relation, dialect_),
        width_(dialect.width()) {}

  /// The text without what stands before its first row.
  [[nodiscard]] std::string_view body(Rows& rows) const {
    if (const std::size_t nul = text_.find('\0'); nul != std::string_view::npos) {
      fail(text_.substr(nul), "found a NUL byte; if this file is UTF-16, save it as UTF-8");
    }
    RowSplitter splitter(text_, dialect_);
    if (dialect_.headers) splitter.next_row(0);
    const std::string_view all = splitter.rest();

    std::vector<std::string> notes;
    bool names_columns = false;
    while (!splitter.rest().empty()) {
      const std::string_view row = splitter.rest();
      const LineJudge::Fields fields = next_row(splitter);
      if (judge_.is_filler(row, fields)) continue;
      names_columns = judge_.repeats_column_names(fields);
      if (!judge_.is_heading(fields)) {
        if (names_columns && !dialect_.headers)
          notes.push_back(
              message(row, "warning", "this row repeats the columns' names; if it is a header, add headers=true"));
        rows.warnings = std::move(notes);
        return row;
      }
      if (notes.size() == kMostHeadingLines) return all;
      notes.push_back(message(row, "note", "skipped this line as a title or a header"));
    }
    // With no row below them, lines are a heading only if they end in the columns' names.
    if (!names_columns) return all;
    rows.warnings = std::move(notes);
    return {};
  }

  /// A quoted field may hold a line end, and records are numbered in one table.
  [[nodiscard]] bool can_be_cut(std::string_view body) const {
    return std::ranges::none_of(relation_.columns,
                                [](const frontend::Column& column) { return column.type.has_value(); }) &&
           !(dialect_.rfc4180 && body.find('"') != std::string_view::npos);
  }

  /// `chunk` is a part of the text, and holds whole rows.
  void read(std::string_view chunk, Dictionary& dictionary, Rows& rows) const {
    ValueParser parser(dictionary);
    // A program that picks its columns knows that there are others.
    bool warns_of_more = width_ > 0 && width_ == relation_.columns.size() && std::ranges::is_sorted(dialect_.sources);
    for (RowSplitter splitter(chunk, dialect_); !splitter.rest().empty();) {
      const std::string_view row = splitter.rest();
      const LineJudge::Fields fields = next_row(splitter);
      if (judge_.is_filler(row, fields)) continue;
      if (dialect_.most_fields && splitter.had_more()) {
        fail(row, fmt::format("expected at most {} fields separated by {}; give a delimiter that no symbol holds",
                              *dialect_.most_fields, name_delimiter()));
      }
      if ((splitter.had_more() || fields.size() > width_) && std::exchange(warns_of_more, false)) {
        rows.warnings.push_back(
            message(row, "warning", fmt::format("ignoring the fields past the last column of {}", relation_.name)));
      }
      try {
        read_row(fields, parser, rows);
      } catch (const BadFact& fault) {
        fail(row, fault.what());
      }
      ++rows.count;
    }
  }

 private:
  LineJudge::Fields next_row(RowSplitter& splitter) const {
    const std::string_view row = splitter.rest();
    try {
      return splitter.next_row(dialect_.most_fields.value_or(width_));
    } catch (const BadFact& fault) {
      fail(row, fault.what());
    }
  }

  void read_row(std::span<const std::string_view> fields, ValueParser& parser, Rows& rows) const {
    for (std::size_t column = 0; column < relation_.columns.size(); ++column) {
      const std::size_t source = dialect_.sources[column];
      if (source >= fields.size()) {
        throw BadFact(fmt::format("{} is missing: expected {} fields separated by {}, found {}", name_column(column),
                                  width_, name_delimiter(), fields.size()));
      }
      try {
        rows.values.push_back(parser.parse(fields[source], relation_.columns[column]));
      } catch (const BadFact& fault) {
        throw BadFact(fmt::format("{}: {}", name_column(column), fault.what()));
      }
    }
  }

  [[nodiscard]] std::string name_column(std::size_t column) const {
    return fmt::format("column {} ({}) of {}", column + 1, relation_.columns[column].name, relation_.name);
  }

  [[nodiscard]] std::string name_delimiter() const {
    return dialect_.delimiter == "\t" ? "tabs" : fmt::format("{:?}", dialect_.delimiter);
  }

  /// Lines are counted only here, so that a chunk need not know where it stands.
  [[nodiscard]] std::string message(std::string_view place, std::string_view severity, std::string_view text) const {
    return fmt::format("{}:{}: {}: {}", origin_, std::count(text_.data(), place.data(), '\n') + 1, severity, text);
  }

  [[noreturn]] void fail(std::string_view place, std::string_view cause) const {
    throw InputError(message(place, "error", cause));
  }

  std::string_view text_;
  std::string_view origin_;
  const frontend::Relation& relation_;
  Dialect dialect_;
  LineJudge judge_;
  std::size_t width_;  // How many fields of a row are looked at.
};

/// A thread's share of a file, with symbols numbered by a table of its own.
struct Part {
  SymbolTable symbols;
  Rows rows;
};

/// Cuts at line ends. The pieces depend on the text alone, and so does any error.
std::vector<std::string_view> cut_into_pieces(std::string_view text) {
  constexpr std::size_t kLeastBytes = std::size_t{1} << 20;
  constexpr std::size_t kMostPieces = 32;
  const std::size_t size = std::max(kLeastBytes, text.size() / kMostPieces);
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, std::min(text.find('\n', size), text.size() - 1) + 1));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

/// Taking the parts in order numbers the symbols as one reader would have.
void append_part(const Part& part, const frontend::Relation& relation, Dictionary& dictionary, Rows& rows) {
  std::vector<frontend::Value> numbers(part.symbols.size());
  for (std::size_t symbol = 0; symbol < numbers.size(); ++symbol) {
    numbers[symbol] = dictionary.intern(part.symbols.text(static_cast<frontend::Value>(symbol)));
  }
  const std::size_t first = rows.values.size();
  rows.values.insert(rows.values.end(), part.rows.values.begin(), part.rows.values.end());
  for (std::size_t column = 0; column < relation.columns.size(); ++column) {
    if (relation.columns[column].kind != frontend::Kind::Symbol) continue;
    for (std::size_t at = first + column; at < rows.values.size(); at += relation.columns.size()) {
      rows.values[at] = numbers[rows.values[at]];
    }
  }
  rows.count += part.rows.count;
}

void read_in_parallel(const TextReader& reader, const std::vector<std::string_view>& pieces,
                      const frontend::Relation& relation, Dictionary& dictionary, Rows& rows) {
  std::vector<std::future<Part>> parts;
  parts.reserve(pieces.size());
  for (const std::string_view piece : pieces) {
    parts.push_back(std::async(std::launch::async, [&reader, piece] {
      Part part;
      RecordTable no_records;
      Dictionary own({}, part.symbols, no_records);
      reader.read(piece, own, part.rows);
      return part;
    }));
  }
  bool has_warned = false;
  for (std::future<Part>& future : parts) {
    const Part part = future.get();
    if (rows.count == 0) rows.values.reserve(part.rows.values.size() * parts.size());
    append_part(part, relation, dictionary, rows);
    if (!part.rows.warnings.empty() && !std::exchange(has_warned, true))
      rows.warnings.push_back(part.rows.warnings.front());
  }
}

}  // namespace

Rows read_text(std::string_view text, std::string_view origin, const frontend::Relation& relation,
               const Dialect& dialect, Dictionary& dictionary) {
  const TextReader reader(text, origin, relation, dialect);
  Rows rows;
  const std::string_view body = reader.body(rows);
  const std::vector<std::string_view> pieces = cut_into_pieces(body);
  if (pieces.size() > 1 && reader.can_be_cut(body)) {
    read_in_parallel(reader, pieces, relation, dictionary, rows);
  } else {
    reader.read(body, dictionary, rows);
  }
  return rows;
}

}  // namespace warplog::runtime
