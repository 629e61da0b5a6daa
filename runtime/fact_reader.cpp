#include "runtime/fact_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

#include "runtime/errors.hpp"
#include "runtime/numerals.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using frontend::Value;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kLongestQuotedField = 60;

std::string_view describe(Kind kind) {
  if (kind == Kind::Number) return "a number (a signed 64-bit integer)";
  if (kind == Kind::Unsigned) return "an unsigned (a 64-bit integer from 0 up)";
  return "a float";
}

std::string quote(std::string_view field) {
  if (field.empty()) return "nothing";
  return fmt::format("{:?}{}", field.substr(0, kLongestQuotedField), field.size() > kLongestQuotedField ? "..." : "");
}

class FactReader {
 public:
  FactReader(const std::filesystem::path& file, const frontend::Relation& relation, std::string_view delimiter,
             SymbolTable& symbols)
      : file_(file), relation_(relation), delimiter_(delimiter), symbols_(symbols) {}

  Rows read() && {
    std::ifstream stream(file_, std::ios::binary);
    for (std::string line; std::getline(stream, line);) read_line(line);
    if (!stream.eof()) {
      throw InputError(fmt::format("{}: error: cannot read the facts of {}: {}", file_.string(), relation_.name,
                                   std::generic_category().message(errno)));
    }
    return std::move(rows_);
  }

 private:
  void read_line(std::string_view line) {
    if (++line_number_ == 1 && line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.find('\0') != std::string_view::npos) fail("found a NUL byte; if this file is UTF-16, save it as UTF-8");

    std::size_t start = 0;
    for (std::size_t column = 0; column < relation_.columns.size(); ++column) {
      if (start > line.size()) fail_short_row(column);
      const std::size_t end = std::min(line.find(delimiter_, start), line.size());
      const std::string_view field = line.substr(start, end - start);
      rows_.values.push_back(read_field(field, column));
      start = end + delimiter_.size();
    }
    ++rows_.count;
  }

  Value read_field(std::string_view field, std::size_t column) {
    const Kind kind = relation_.columns[column].kind;
    if (kind == Kind::Symbol) return symbols_.intern(field);
    Value value = 0;
    if (const std::errc error = parse_numeral(field, kind, value); error != std::errc{}) {
      fail(fmt::format("{}: expected {}, found {}{}", name_column(column), describe(kind), quote(field),
                       error == std::errc::result_out_of_range ? ", which is out of range" : ""));
    }
    return value;
  }

  [[nodiscard]] std::string name_column(std::size_t column) const {
    return fmt::format("column {} ({}) of {}", column + 1, relation_.columns[column].name, relation_.name);
  }

  [[noreturn]] void fail_short_row(std::size_t found) const {
    fail(fmt::format("{} is missing: expected {} fields separated by {}, found {}", name_column(found),
                     relation_.columns.size(), delimiter_ == "\t" ? "tabs" : quote(delimiter_), found));
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: error: {}", file_.string(), line_number_, cause));
  }

  const std::filesystem::path& file_;
  const frontend::Relation& relation_;
  std::string_view delimiter_;
  SymbolTable& symbols_;
  std::uint64_t line_number_ = 0;
  Rows rows_;
};

}  // namespace

Rows read_facts(const std::filesystem::path& file, const frontend::Relation& relation, std::string_view delimiter,
                SymbolTable& symbols) {
  return FactReader(file, relation, delimiter, symbols).read();
}

}  // namespace warplog::runtime
