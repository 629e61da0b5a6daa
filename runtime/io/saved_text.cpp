#include "runtime/io/saved_text.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <optional>
#include <utility>

#include "runtime/io/bad_fact.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/row_splitter.hpp"
#include "runtime/numerals.hpp"

namespace warplog::runtime {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::string_view trimmed(std::string_view text, std::string_view padding) {
  const std::size_t first = text.find_first_not_of(padding);
  return first == kNowhere ? std::string_view{} : text.substr(first, text.find_last_not_of(padding) - first + 1);
}

bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

/// Errs towards yes, which makes a doubtful line an error instead of skipping it.
bool looks_numeric(std::string_view field) {
  field = trimmed(field, " \"'+-.");
  if (!field.empty() && std::isdigit(static_cast<unsigned char>(field.front())) != 0) return true;
  return same_word(field, "inf") || same_word(field, "infinity") || same_word(field, "nan");
}

/// The last one is the least likely to be a title. Empty if there is none.
std::string_view last_row(std::string_view text) {
  while (!(text = trimmed(text, "\r\n")).empty()) {
    const std::string_view line = text.substr(text.find_last_of("\r\n") + 1);
    text.remove_suffix(line.size());
    if (!line.starts_with('#') && !trimmed(line, " ,;").empty()) return line;
  }
  return {};
}

std::size_t count_fields(std::string_view line, const Dialect& dialect) {
  try {
    return RowSplitter(line, dialect).next_row(std::numeric_limits<std::size_t>::max()).size();
  } catch (const BadFact&) {
    return 0;
  }
}

/// Soufflé sees one line in such a file. It accepts that line unless a number is spoilt or a field is missing.
bool ends_lines_with_cr(std::string_view text, const frontend::Relation& relation, const Dialect& dialect) {
  const std::size_t first_cr = text.find_first_of("\r\n");
  if (first_cr >= text.size() - 1 || text.find('\n') != kNowhere) return false;
  try {
    RowSplitter splitter(text, dialect);
    const auto fields = splitter.next_row(dialect.width());
    if (fields.size() < dialect.width()) return true;
    for (std::size_t column = 0; column < relation.columns.size(); ++column) {
      frontend::Value value = 0;
      if (is_numeric(relation.columns[column]) &&
          parse_numeral(fields[dialect.sources[column]], relation.columns[column].kind, value) != std::errc{})
        return true;
    }
    return false;
  } catch (const BadFact&) {
    return true;
  }
}

}  // namespace

Dialect infer_dialect(std::string_view text, const frontend::Relation& relation, Dialect dialect) {
  if (!text.empty() && ends_lines_with_cr(text, relation, dialect)) dialect.line_end = '\r';
  // With one field to a row, a comma may as well be a part of it.
  if (dialect.names_delimiter || dialect.width() < 2 || text.find('\t') != kNowhere) return dialect;
  const std::string_view row = last_row(text);
  const bool has_symbols = std::ranges::any_of(relation.columns, is_symbol);
  const bool has_compounds = std::ranges::any_of(relation.columns, is_compound);
  std::optional<Dialect> roomy;
  // A semicolon goes first, as those who use it write decimal commas.
  for (const char* const delimiter : {";", ",", " "}) {
    Dialect candidate = dialect;
    candidate.delimiter = delimiter;
    candidate.merges_delimiters = candidate.delimiter == " ";
    candidate.rfc4180 = !candidate.merges_delimiters && !has_compounds;
    const std::size_t fields = count_fields(row, candidate);
    // A symbol may hold the delimiter, so a row with one field too many has no sure reading.
    if (has_symbols) candidate.most_fields = candidate.merges_delimiters ? dialect.width() : fields;
    if (fields == dialect.width()) return candidate;
    if (fields > dialect.width() && !roomy) roomy = std::move(candidate);
  }
  return roomy.value_or(std::move(dialect));
}

LineJudge::LineJudge(const frontend::Relation& relation, const Dialect& dialect)
    : relation_(relation),
      dialect_(dialect),
      has_numbers_(std::ranges::any_of(relation.columns, is_numeric)),
      only_symbols_(std::ranges::all_of(relation.columns, is_symbol)) {
  for (std::size_t column = 0; column < relation.columns.size(); ++column)
    starts_with_number_ = starts_with_number_ || (dialect.sources[column] == 0 && is_numeric(relation.columns[column]));
}

bool LineJudge::is_filler(std::string_view line, Fields fields) const {
  if (line.starts_with('#')) return starts_with_number_ || is_heading(fields);
  if (!std::ranges::all_of(fields, [](std::string_view field) { return trimmed(field, " \t").empty(); })) return false;
  // Symbols may be empty, so a row of them needs only its delimiters. Spreadsheets write those for empty rows too.
  const bool is_inferred = !dialect_.names_delimiter && dialect_.delimiter != "\t";
  return !only_symbols_ || is_inferred || fields.size() < dialect_.width();
}

bool LineJudge::repeats_column_names(Fields fields) const {
  for (std::size_t column = 0; column < relation_.columns.size(); ++column) {
    const std::size_t source = dialect_.sources[column];
    if (source >= fields.size() || !same_word(trimmed(fields[source], " \""), relation_.columns[column].name))
      return false;
  }
  return !relation_.columns.empty();
}

bool LineJudge::holds_a_number(Fields fields) const {
  for (std::size_t column = 0; column < relation_.columns.size(); ++column) {
    const std::size_t source = dialect_.sources[column];
    if (is_numeric(relation_.columns[column]) && source < fields.size() && looks_numeric(fields[source])) return true;
  }
  return false;
}

}  // namespace warplog::runtime
