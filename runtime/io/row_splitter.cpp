#include "runtime/io/row_splitter.hpp"

#include <algorithm>

#include "runtime/io/bad_fact.hpp"

namespace warplog::runtime {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// The first delimiter outside brackets or, if those do not pair up, the first of all.
std::size_t find_outside_brackets(std::string_view line, std::string_view delimiter) {
  const std::size_t first = line.find(delimiter);
  if (line.substr(0, first).find('[') == kNowhere) return first;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (depth == 0 && line.substr(at).starts_with(delimiter)) return at;
    if (line[at] == '[') ++depth;
    if (line[at] == ']' && depth-- == 0) return first;
  }
  return depth == 0 ? kNowhere : first;
}

/// `text` starts with the opening quote.
std::size_t find_closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != kNowhere && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

}  // namespace

RowSplitter::RowSplitter(std::string_view text, const Dialect& dialect)
    : rest_(text),
      delimiter_(dialect.delimiter),
      line_end_(dialect.line_end),
      rfc4180_(dialect.rfc4180),
      merges_delimiters_(dialect.merges_delimiters),
      brackets_protect_(delimiter_.find(',') != kNowhere || merges_delimiters_) {}

std::span<const std::string_view> RowSplitter::next_row(std::size_t wanted) {
  fields_.clear();
  had_more_ = false;
  if (rfc4180_) {
    split_quoted(wanted);
  } else {
    split_plain(wanted);
  }
  return fields_;
}

std::string_view RowSplitter::take_line() {
  std::string_view line = rest_.substr(0, rest_.find(line_end_));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

void RowSplitter::split_plain(std::size_t wanted) {
  std::string_view line = take_line();
  const auto skip_padding = [&] {
    while (merges_delimiters_ && line.starts_with(delimiter_)) line.remove_prefix(delimiter_.size());
  };
  for (skip_padding(); fields_.size() < wanted;) {
    const std::size_t end = brackets_protect_ ? find_outside_brackets(line, delimiter_) : line.find(delimiter_);
    fields_.push_back(line.substr(0, end));
    if (end == kNowhere) return;
    line.remove_prefix(end + delimiter_.size());
    skip_padding();
    if (merges_delimiters_ && line.empty()) return;
  }
  had_more_ = !line.empty();
}

// Fields that nobody wants are followed too, since their quotes may hold a line end. But a fault in one is no error.
void RowSplitter::split_quoted(std::size_t wanted) {
  rewritten_.clear();
  for (std::string_view line = take_line();; line.remove_prefix(delimiter_.size())) {
    const bool is_wanted = fields_.size() < wanted;
    had_more_ = had_more_ || (!is_wanted && !line.empty());
    if (line.starts_with('"')) {
      const std::string_view onward(line.data(), rest_.data() + rest_.size());
      const std::size_t close = find_closing_quote(onward);
      if (close == kNowhere && !is_wanted) return;
      if (close == kNowhere) throw BadFact("a quoted field is never closed");
      if (is_wanted) fields_.push_back(without_doubled_quotes(onward.substr(1, close - 1)));
      if (close < line.size()) {
        line.remove_prefix(close + 1);
      } else {
        rest_ = onward.substr(close + 1);
        line = take_line();
      }
    } else {
      const std::string_view field = line.substr(0, line.find(delimiter_));
      if (is_wanted) fields_.push_back(field);
      line.remove_prefix(field.size());
    }
    if (line.starts_with(delimiter_)) continue;
    if (is_wanted && !line.empty()) throw BadFact::expected("the delimiter after a quoted field", line);
    return;
  }
}

std::string_view RowSplitter::without_doubled_quotes(std::string_view field) {
  if (field.find('"') == kNowhere) return field;
  std::string& text = rewritten_.emplace_front();
  for (std::size_t at = 0; at < field.size(); at += field[at] == '"' ? 2 : 1) text += field[at];
  return text;
}

}  // namespace warplog::runtime
