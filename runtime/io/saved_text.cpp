#include "runtime/io/saved_text.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "runtime/io/bad_fact.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/row_splitter.hpp"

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

/// Soufflé refuses a number in quotes, so here they can only enclose fields, and those of symbols go too.
bool quotes_numbers(std::string_view text, const frontend::Relation& relation, const Dialect& dialect) {
  if (dialect.rfc4180 || std::ranges::none_of(relation.columns, is_symbol) ||
      std::ranges::any_of(relation.columns, is_compound))
    return false;
  RowSplitter splitter(last_row(text), dialect);
  const auto fields = splitter.next_row(dialect.width());
  for (std::size_t column = 0; column < relation.columns.size(); ++column) {
    const std::size_t source = dialect.sources[column];
    if (is_numeric(relation.columns[column]) && source < fields.size() && fields[source].starts_with('"')) return true;
  }
  return false;
}

/// People type a space after each delimiter.
bool is_always_spaced(std::string_view text, std::string_view delimiter) {
  for (std::size_t at = text.find(delimiter); at != kNowhere; at = text.find(delimiter, at + 1))
    if (!text.substr(at + delimiter.size()).starts_with(' ')) return false;
  return true;
}

Dialect infer_delimiter(std::string_view text, const frontend::Relation& relation, Dialect dialect) {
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
    if (has_symbols && candidate.rfc4180 && row.find(delimiter) != kNowhere && is_always_spaced(text, delimiter))
      candidate.delimiter += ' ';
    const std::size_t fields = count_fields(row, candidate);
    // A symbol may hold the delimiter, so a row with one field too many has no sure reading.
    if (has_symbols) candidate.most_fields = candidate.merges_delimiters ? dialect.width() : fields;
    if (fields == dialect.width()) return candidate;
    if (fields > dialect.width() && !roomy) roomy = std::move(candidate);
  }
  return roomy.value_or(std::move(dialect));
}

}  // namespace

bool is_blank(std::string_view field) { return field.find_first_not_of(" \t") == kNowhere; }

bool spells_name(std::string_view field, std::string_view name) {
  const auto letters =
      std::views::filter([](char byte) { return byte != ' ' && byte != '"' && byte != '_' && byte != '-'; }) |
      std::views::transform([](unsigned char byte) { return std::tolower(byte); });
  return std::ranges::equal(field | letters, name | letters) && !is_blank(field);
}

bool is_title(std::span<const std::string_view> fields, std::size_t width) {
  // With rfc4180, Soufflé writes tabs in the header and commas below it.
  if (fields.empty() || fields.front().find('\t') != kNowhere) return false;
  return fields.size() < width || std::ranges::all_of(fields.subspan(width > 1 ? 1 : 0), is_blank);
}

char infer_line_end(std::string_view text) {
  return text.find('\n') == kNowhere && text.find('\r') != kNowhere ? '\r' : '\n';
}

Dialect infer_dialect(std::string_view text, const frontend::Relation& relation, Dialect dialect) {
  dialect.line_end = infer_line_end(text);
  dialect = infer_delimiter(text, relation, std::move(dialect));
  if (!dialect.merges_delimiters && quotes_numbers(text, relation, dialect)) dialect.rfc4180 = true;
  return dialect;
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
  if (line.starts_with('#'))
    return starts_with_number_ || is_heading(fields) || (line.starts_with("# ") && fields.size() < dialect_.width());
  if (!std::ranges::all_of(fields, is_blank)) return false;
  // Symbols may be empty, so a row of them needs only its delimiters. Spreadsheets write those for empty rows too.
  const bool is_inferred = !dialect_.names_delimiter && dialect_.delimiter != "\t";
  return !only_symbols_ || is_inferred || fields.size() < dialect_.width();
}

bool LineJudge::holds_a_number(Fields fields) const {
  for (std::size_t column = 0; column < relation_.columns.size(); ++column) {
    const std::size_t source = dialect_.sources[column];
    if (is_numeric(relation_.columns[column]) && source < fields.size() && looks_numeric(fields[source])) return true;
  }
  return false;
}

}  // namespace warplog::runtime
