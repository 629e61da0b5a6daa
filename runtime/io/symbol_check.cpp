#include "runtime/io/symbol_check.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "runtime/io/dictionary.hpp"

namespace warplog::runtime {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_ascii(std::string_view text) {
  return std::accumulate(text.begin(), text.end(), std::uint8_t{0}, std::bit_or<std::uint8_t>()) < 0x80;
}

/// For the first character that makes symbols differ which look the same.
std::optional<Doubt> find_odd_character(std::string_view text) {
  if (is_ascii(text)) return std::nullopt;
  static const RE2 ordinary(R"([^\x{A0}\x{200B}\x{202F}\x{2060}\x{FEFF}\x{300}-\x{36F}]*)");
  static const RE2 accent(R"([\x{300}-\x{36F}])");
  static const RE2 character(".");
  re2::StringPiece rest(text.data(), text.size());
  RE2::Consume(&rest, ordinary);
  if (rest.empty()) return std::nullopt;
  if (RE2::Consume(&rest, accent)) return Doubt::SeparateAccent;
  return RE2::Consume(&rest, character) ? Doubt::InvisibleCharacter : Doubt::NotUtf8;
}

bool has_lone_carriage_return(std::string_view text) {
  for (std::size_t at = text.find('\r'); at != kNowhere; at = text.find('\r', at + 1))
    if (!text.substr(at).starts_with("\r\n")) return true;
  return false;
}

std::string_view describe_symbols(Doubt doubt) {
  switch (doubt) {
    case Doubt::Quoted:
      return "a symbol keeps its quotes; if they only enclose the field, use .input with rfc4180=true and the "
             "delimiter";
    case Doubt::SingleQuoted:
      return "a symbol keeps its single quotes; if they only enclose the field, remove them";
    case Doubt::ControlZ:
      return "a symbol ends in Ctrl-Z; if that only marks the end of a file, remove it";
    case Doubt::Header:
      return "this row repeats the header or the columns' names; if files were joined here, remove it";
    case Doubt::Padded:
      return "a symbol keeps the spaces or tabs around it; if they are padding, remove them";
    case Doubt::CarriageReturn:
      return "a symbol holds a carriage return; if CR ends a line here, save the file with one kind of line end";
    case Doubt::InvisibleCharacter:
      return "a symbol holds a no-break space, a zero-width space or a byte-order mark, and so differs from one "
             "typed without it";
    case Doubt::SeparateAccent:
      return "a symbol has an accent as a separate character, and so differs from one typed with the accented "
             "letter; save the file in Unicode's form NFC";
    case Doubt::NotUtf8:
      return "a symbol is not UTF-8; if the file has another encoding, save it as UTF-8";
    case Doubt::Blank:
      return "this empty line is read as a row of symbols; if it is none, remove it";
    case Doubt::Comment:
      return "this line is read as a row of symbols; if it is a comment, remove it";
    default:
      return "this line is read as a row; if it is the total of the others, remove it";
  }
}

}  // namespace

std::string describe(Doubt doubt, const frontend::Relation& relation) {
  if (doubt == Doubt::ExtraFields) return "ignoring the fields past the last column of " + relation.name;
  return std::string(describe_symbols(doubt)).append(kVerbatimHint);
}

SymbolCheck::SymbolCheck(std::string_view text, const frontend::Relation& relation, const Dialect& dialect,
                         const Heading& heading)
    : relation_(relation),
      dialect_(dialect),
      heading_(heading),
      only_symbols_(std::ranges::all_of(relation.columns, is_symbol)),
      has_numbers_(std::ranges::any_of(relation.columns, is_numeric)) {
  for (std::size_t column = 0; column < relation.columns.size() && !dialect.is_verbatim; ++column)
    if (is_symbol(relation.columns[column])) sources_.push_back(dialect.sources[column]);
  if (sources_.empty()) return;
  has_carriage_returns_ = dialect.line_end != '\r' && has_lone_carriage_return(text);
  has_odd_characters_ = find_odd_character(text).has_value();
}

bool SymbolCheck::repeats_header(std::string_view row, LineJudge::Fields fields) const {
  if (!only_symbols_ || row.data() == heading_.namesake.data()) return false;
  if (!heading_.header.empty() && row.starts_with(heading_.header)) return true;
  const auto is_named = [&](const auto& column, std::size_t source) {
    return spells_name(fields[source], column.name);
  };
  return std::ranges::equal(relation_.columns, sources_, is_named) &&
         std::ranges::any_of(relation_.columns, has_telling_name);
}

void SymbolCheck::check(std::string_view row, LineJudge::Fields fields, Doubts& doubts) const {
  if (sources_.empty()) return;
  const auto raise = [&](Doubt doubt) { doubts.try_emplace(doubt, row); };
  if (only_symbols_ && std::ranges::all_of(fields, is_blank)) return raise(Doubt::Blank);
  if (row.starts_with("# ") || row.starts_with("```")) return raise(Doubt::Comment);
  if (repeats_header(row, fields)) raise(Doubt::Header);
  if (has_numbers_ && (fields.front() == "Total" || fields.front() == "TOTAL" || fields.front() == "Grand Total"))
    raise(Doubt::Total);
  for (const std::size_t source : sources_) {
    const std::string_view symbol = fields[source];
    if (symbol.starts_with('"') && !dialect_.rfc4180) raise(Doubt::Quoted);
    if (symbol.size() > 1 && symbol.starts_with('\'') && symbol.ends_with('\'')) raise(Doubt::SingleQuoted);
    if (symbol.starts_with(' ') || symbol.ends_with(' ') || symbol.starts_with('\t') || symbol.ends_with('\t'))
      raise(Doubt::Padded);
    if (symbol.ends_with('\x1A')) raise(Doubt::ControlZ);
    if (has_carriage_returns_ && has_lone_carriage_return(symbol)) raise(Doubt::CarriageReturn);
    if (!has_odd_characters_) continue;
    if (const std::optional<Doubt> odd = find_odd_character(symbol)) raise(*odd);
  }
}

}  // namespace warplog::runtime
