#include "runtime/io/text_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>

#include "runtime/errors.hpp"
#include "runtime/io/bad_fact.hpp"
#include "runtime/io/row_splitter.hpp"
#include "runtime/io/value_parser.hpp"

namespace warplog::runtime {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// A fact file's text, and what it takes to read any run of its rows.
class TextReader {
 public:
  TextReader(std::string_view text, std::string_view origin, const frontend::Relation& relation, const Dialect& dialect)
      : text_(text),
        origin_(origin),
        relation_(relation),
        dialect_(dialect),
        width_(dialect.sources.empty() ? 0 : std::ranges::max(dialect.sources) + 1) {}

  /// The text without what stands before its first row.
  [[nodiscard]] std::string_view body() const {
    if (const std::size_t nul = text_.find('\0'); nul != std::string_view::npos) {
      fail(text_.substr(nul), "found a NUL byte; if this file is UTF-16, save it as UTF-8");
    }
    RowSplitter splitter(text_.substr(text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0), dialect_);
    if (dialect_.headers) splitter.next_row(0);
    return splitter.rest();
  }

  /// `chunk` is a part of the text, and holds whole rows.
  [[nodiscard]] Rows read(std::string_view chunk, Dictionary& dictionary) const {
    Rows rows;
    ValueParser parser(dictionary);
    for (RowSplitter splitter(chunk, dialect_); !splitter.rest().empty(); ++rows.count) {
      const std::string_view row = splitter.rest();
      try {
        read_row(splitter.next_row(width_), parser, rows);
      } catch (const BadFact& fault) {
        fail(row, fault.what());
      }
    }
    return rows;
  }

 private:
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
  [[noreturn]] void fail(std::string_view place, std::string_view cause) const {
    const auto line = std::count(text_.data(), place.data(), '\n') + 1;
    throw InputError(fmt::format("{}:{}: error: {}", origin_, line, cause));
  }

  std::string_view text_;
  std::string_view origin_;
  const frontend::Relation& relation_;
  const Dialect& dialect_;
  std::size_t width_;  // How many fields of a row are looked at.
};

}  // namespace

Rows read_text(std::string_view text, std::string_view origin, const frontend::Relation& relation,
               const Dialect& dialect, Dictionary& dictionary) {
  const TextReader reader(text, origin, relation, dialect);
  return reader.read(reader.body(), dictionary);
}

}  // namespace warplog::runtime
