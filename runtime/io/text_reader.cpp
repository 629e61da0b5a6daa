#include "runtime/io/text_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/io/bad_fact.hpp"
#include "runtime/io/heading.hpp"
#include "runtime/io/ordered_work.hpp"
#include "runtime/io/row_splitter.hpp"
#include "runtime/io/saved_text.hpp"
#include "runtime/io/symbol_check.hpp"
#include "runtime/io/value_parser.hpp"
#include "support/byte_order_mark.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

/// What one thread parses at a time. Pieces depend on the text alone, and so does any error.
constexpr std::size_t kPieceBytes = std::size_t{1} << 19;

std::string_view without_quotes(std::string_view field) {
  const bool is_quoted = field.size() > 1 && field.front() == '"' && field.back() == '"';
  return is_quoted ? field.substr(1, field.size() - 2) : field;
}

/// The rows of a piece of a file.
struct Part {
  Rows rows;
  Doubts doubts;
  SymbolTable symbols;  ///< Numbers the rows' symbols, if another thread parsed them.
};

/// A fact file's text, and what it takes to read any run of its rows.
class TextReader {
 public:
  TextReader(std::string_view text, std::string_view origin, const frontend::Relation& relation, const Dialect& dialect)
      : text_(without_byte_order_mark(text)),
        origin_(origin),
        relation_(relation),
        dialect_(infer_dialect(text_, relation, dialect)),
        judge_(relation, dialect_),
        width_(dialect.width()),
        only_numbers_(std::ranges::all_of(relation.columns, is_numeric)) {}

  /// The text without what stands before its first row.
  [[nodiscard]] std::string_view body(Warnings& warnings) {
    refuse_nul(text_.substr(0, kPieceBytes));
    heading_ = find_heading(text_, relation_, dialect_);
    for (const auto& [place, severity, text] : heading_.remarks) warnings.push_back(message(place, severity, text));
    return heading_.body;
  }

  /// Takes whole rows from the front of `text`. Where a quoted field may hold a line end, only a splitter finds them.
  [[nodiscard]] std::string_view take_piece(std::string_view& text) const {
    std::size_t size = std::min(text.find(dialect_.line_end, kPieceBytes), text.size() - 1) + 1;
    if (dialect_.rfc4180 && size < text.size() && text.substr(0, size).find('"') != std::string_view::npos) {
      RowSplitter splitter(text, dialect_);
      while (text.size() - splitter.rest().size() < size) splitter.next_row(0);
      size = text.size() - splitter.rest().size();
    }
    return std::exchange(text, text.substr(size)).substr(0, size);
  }

  void read(std::string_view piece, Dictionary& dictionary, Part& part) const {
    refuse_nul(piece);
    Rows& rows = part.rows;
    ValueParser parser(dictionary);
    const SymbolCheck symbols(piece, relation_, dialect_, heading_);
    // A program that picks its columns expects extra fields, so it gets no warning of them.
    bool warns_of_more = width_ > 0 && width_ == relation_.columns.size() && std::ranges::is_sorted(dialect_.sources);
    for (RowSplitter splitter(piece, dialect_); !splitter.rest().empty();) {
      const std::string_view row = splitter.rest();
      const LineJudge::Fields fields = next_row(splitter);
      if (judge_.is_filler(row, fields)) continue;
      if (dialect_.most_fields && splitter.had_more()) {
        fail(row, fmt::format("expected at most {} fields separated by {}; give a delimiter that no symbol holds",
                              *dialect_.most_fields, name_delimiter()));
      }
      if ((splitter.had_more() || fields.size() > width_) && std::exchange(warns_of_more, false))
        part.doubts.emplace(Doubt::ExtraFields, row);
      try {
        read_row(fields, parser, rows);
      } catch (const BadFact& fault) {
        fail(row, fault.what());
      }
      symbols.check(row, fields, part.doubts);
      ++rows.count;
    }
  }

  void warn_of(const Doubts& doubts, Warnings& warnings) const {
    for (const auto& [doubt, row] : doubts) warnings.push_back(message(row, "warning", describe(doubt, relation_)));
  }

 private:
  void refuse_nul(std::string_view text) const {
    if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos)
      fail(text.substr(nul), text_.starts_with("PAR1")
                                 ? "this is a Parquet file; read it with IO=parquet"
                                 : "found a NUL byte, which no text holds; if this file is UTF-16, save it as UTF-8");
  }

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
        const bool may_go_on = !dialect_.rfc4180 && fields.back().starts_with('"');
        throw BadFact(fmt::format("{} is missing: expected {} fields separated by {}, found {}{}", name_column(column),
                                  width_, name_delimiter(), fields.size(),
                                  may_go_on ? "; if quotes enclose a line break, use rfc4180=true" : ""));
      }
      try {
        const std::string_view field = only_numbers_ ? without_quotes(fields[source]) : fields[source];
        rows.values.push_back(parser.parse(field, relation_.columns[column]));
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

  /// Lines are counted only here, so that a piece need not know where it stands.
  [[nodiscard]] std::string message(std::string_view place, std::string_view severity, std::string_view text) const {
    return fmt::format("{}:{}: {}: {}", origin_, std::count(text_.data(), place.data(), dialect_.line_end) + 1,
                       severity, text);
  }

  [[noreturn]] void fail(std::string_view place, std::string_view cause) const {
    throw InputError(message(place, "error", cause));
  }

  std::string_view text_;
  std::string_view origin_;
  const frontend::Relation& relation_;
  Dialect dialect_;
  LineJudge judge_;
  Heading heading_;
  std::size_t width_;  // How many fields of a row are looked at.
  // If a column holds symbols, numbers lose their quotes only where the dialect unquotes symbols too.
  bool only_numbers_;
};

/// Taking the parts in order numbers the symbols as one reader would have.
void renumber_symbols(Part& part, const frontend::Relation& relation, Dictionary& dictionary) {
  if (part.symbols.size() == 0) return;
  const std::vector<frontend::Value> numbers = dictionary.intern_all(part.symbols);
  std::vector<frontend::Value>& values = part.rows.values;
  for (std::size_t column = 0; column < relation.columns.size(); ++column) {
    if (relation.columns[column].kind != frontend::Kind::Symbol) continue;
    for (std::size_t at = column; at < values.size(); at += relation.columns.size()) values[at] = numbers[values[at]];
  }
}

}  // namespace

Warnings read_text(const InputBytes& bytes, std::string_view name, const frontend::Relation& relation,
                   const Dialect& dialect, const Origin& origin, Dictionary& dictionary, const RowSink& sink) {
  const unsigned threads = origin.threads;
  TextReader reader(bytes.view(), name, relation, dialect);
  Warnings warnings;
  std::string_view rest = reader.body(warnings);
  // Records are numbered in one table.
  const bool is_alone =
      threads == 1 || rest.size() <= kPieceBytes || std::ranges::any_of(relation.columns, is_compound);

  Doubts doubts;
  OrderedWork<Part> work(is_alone ? 1 : threads, [&](Part part) {
    renumber_symbols(part, relation, dictionary);
    sink(part.rows.values, part.rows.count);
    doubts.merge(part.doubts);
  });
  for (const std::size_t size = rest.size(); !rest.empty();) {
    const std::size_t owner = (size - rest.size()) * origin.parts / size;
    if (owner > origin.part) break;
    const std::string_view piece = reader.take_piece(rest);
    if (owner < origin.part) {
      bytes.put_aside(piece);
      continue;
    }
    work.add([&, piece] {
      Part part;
      RecordTable no_records;
      Dictionary own({}, part.symbols, no_records);
      reader.read(piece, is_alone ? dictionary : own, part);
      bytes.put_aside(piece);
      return part;
    });
  }
  work.finish();
  reader.warn_of(doubts, warnings);
  return warnings;
}

}  // namespace warplog::runtime
