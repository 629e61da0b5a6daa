#include "runtime/io/text_formatter.hpp"

#include <array>

#include "runtime/numerals.hpp"
#include "support/byte_order_mark.hpp"

namespace warplog::runtime {

using frontend::Kind;

void TextFormatter::append_row(std::span<const Value> row, TextBuffer& out) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (column > 0) out += dialect_.delimiter;
    append_field(columns_[column], row[column], out);
    is_at_start_ = false;
  }
  if (columns_.empty()) out += "()";
  out += '\n';
}

void TextFormatter::append_field(const frontend::Column& column, Value value, TextBuffer& out) {
  const bool quoted = dialect_.rfc4180 && (column.kind == Kind::Symbol || column.type);
  if (quoted) out += '"';
  begin_value(column, value, out);
  while (!open_.empty() && !out.has_overflowed()) {
    auto& [parts, done] = open_.back();
    if (done == parts.values.size()) {
      out += parts.branch == nullptr ? ']' : ')';
      open_.pop_back();
      continue;
    }
    const std::size_t field = done++;
    if (field > 0) out += ", ";
    begin_value(parts.fields[field], parts.values[field], out);
  }
  open_.clear();
  if (quoted) out += '"';
}

void TextFormatter::begin_value(const frontend::Column& column, Value value, TextBuffer& out) {
  const frontend::ValueType* const type = dictionary_.type_of(column);
  if (column.kind == Kind::Symbol) {
    append_symbol(dictionary_.text(value), out);
  } else if (type == nullptr) {
    std::array<char, kMaxNumeralLength> numeral{};
    out += std::string_view(numeral.data(), format_numeral(numeral.data(), column.kind, value));
  } else if (is_nil(*type, value)) {
    out += "nil";
  } else {
    const Compound parts = dictionary_.unpack(*type, value, open_.size());
    if (parts.branch != nullptr) {
      out.append("$").append(parts.branch->name);
      if (parts.values.empty()) return;
    }
    out += parts.branch == nullptr ? '[' : '(';
    open_.push_back({parts});
  }
}

// Under RFC 4180 a symbol within a record has quotes of its own, and every quote within the field is doubled.
void TextFormatter::append_symbol(std::string_view text, TextBuffer& out) {
  if (!dialect_.rfc4180) {
    const bool splits = !dialect_.delimiter.empty() && text.find(dialect_.delimiter) != std::string_view::npos;
    const bool ends_early = !open_.empty() && text.find_first_of(open_.back().parts.branch == nullptr ? ",]" : ",)") !=
                                                  std::string_view::npos;
    const bool loses_mark = is_at_start_ && open_.empty() && text.starts_with(kByteOrderMark);
    if (splits || ends_early || loses_mark || text.find('\n') != std::string_view::npos || text.ends_with('\r'))
      is_faithful_ = false;
    out += text;
    return;
  }
  const std::string_view inner_quote = open_.empty() ? "" : R"("")";
  out += inner_quote;
  for (const char byte : text) {
    if (byte == '"') out += R"(\")";
    out += byte;
  }
  out += inner_quote;
}

}  // namespace warplog::runtime
