#include "cli/repl/screen.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <sstream>

#include "cli/terminal_text.hpp"
#include "warplog/errors.hpp"

namespace warplog::cli {
namespace {

bool wants_colour() {
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return (no_colour == nullptr || *no_colour == '\0') && terminal != nullptr && terminal != std::string_view("dumb");
}

void append_field(const Value& value, std::string& text);

void append_fields(const Row& fields, std::string_view separator, std::string& text) {
  for (const Value& field : fields) {
    if (&field != fields.data()) text += separator;
    append_field(field, text);
  }
}

/// As an output file has it.
void append_field(const Value& value, std::string& text) {
  if (const auto* symbol = std::get_if<std::string>(&value.variant())) {
    text += *symbol;
  } else if (const auto* number = std::get_if<double>(&value.variant())) {
    fmt::format_to(std::back_inserter(text), "{:.17g}", *number);
  } else if (const auto* record = std::get_if<Record>(&value.variant())) {
    append_fields(record->fields, ", ", text += '[');
    text += ']';
  } else if (const auto* branch = std::get_if<Branch>(&value.variant())) {
    text += '$' + branch->name;
    if (branch->fields.empty()) return;
    append_fields(branch->fields, ", ", text += '(');
    text += ')';
  } else {
    text += to_string(value);
  }
}

std::string count_rows(std::uint64_t count) {
  return fmt::format("{} row{}", fmt::group_digits(count), count == 1 ? "" : "s");
}

/// Passes text on line by line, so that no character is torn.
class LineBuffer final : public std::streambuf {
 public:
  explicit LineBuffer(std::function<bool(std::string_view)> pass_on) : pass_on_(std::move(pass_on)) {}

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    pending_.append(bytes, count);
    const std::size_t whole = pending_.rfind('\n') + 1;
    const bool is_taken = pass_on_(std::string_view(pending_).substr(0, whole));
    pending_.erase(0, whole);
    return is_taken ? count : 0;
  }

  int_type overflow(int_type byte) override {
    const char single = traits_type::to_char_type(byte);
    return xsputn(&single, 1) == 1 ? byte : traits_type::eof();
  }

  std::function<bool(std::string_view)> pass_on_;
  std::string pending_;
};

}  // namespace

Screen::Screen()
    : out_{isatty(STDOUT_FILENO) != 0},
      err_{isatty(STDERR_FILENO) != 0},
      is_interactive_(out_.is_terminal && isatty(STDIN_FILENO) != 0) {
  for (Stream* const stream : {&out_, &err_}) stream->has_colour = stream->is_terminal && wants_colour();
}

Screen::Size Screen::size() {
  winsize size{};
  const bool is_known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0;
  return is_known ? Size{size.ws_row, size.ws_col} : Size{24, 80};
}

std::optional<std::uint64_t> Screen::row_limit() const {
  constexpr std::size_t kOtherLines = 9;  // The query, the frame, the headings, the count and the next prompt.
  constexpr std::size_t kFewestRows = 3;
  if (!is_interactive_) return std::nullopt;
  return std::max(size().rows, kOtherLines + kFewestRows) - kOtherLines;
}

void Screen::show_answer(const Rows& rows, const std::stop_token& stop) const {
  if (!is_interactive_) return show_rows(rows, "", stop);
  if (rows.columns().empty()) return show_text(rows.total() == 0 ? "false\n" : "true\n");
  show_note(show_framed(rows));
}

void Screen::show_round(const DebugEvent& event) const {
  // The listener can fetch only all of a round's rows.
  constexpr std::uint64_t kMostRowsToFetch = 1 << 20;
  if (!is_interactive_) return show_rows(event.rows(), fmt::format("{}\t{}\t", event.relation, event.round), {});
  const auto [count, columns] = event.tensor.shape;
  show_text(fmt::format("{}, round {}: +{}\n", event.relation, event.round, count_rows(count)));
  if (columns > 0 && static_cast<std::uint64_t>(count) <= kMostRowsToFetch)
    static_cast<void>(show_framed(event.rows()));
}

void Screen::show_change(const Relation& relation, std::uint64_t rows_in_rounds, const std::stop_token& stop) const {
  const Rows added = relation.added();
  const Rows removed = relation.removed();
  if (!is_interactive_) {
    show_rows(added, relation.name() + "\t+\t", stop);
    show_rows(removed, relation.name() + "\t-\t", stop);
    return;
  }
  const auto show = [&](const Rows& rows, std::string_view verb, bool needs_table) {
    if (rows.empty()) return;
    show_text(fmt::format("{}: {} {}\n", relation.name(), count_rows(rows.size()), verb));
    if (needs_table && !rows.columns().empty()) static_cast<void>(show_framed(rows));
  };
  show(added, "added", added.size() != rows_in_rounds);
  show(removed, "removed", true);
}

void Screen::show_rows(const Rows& rows, std::string_view lead, const std::stop_token& stop) const {
  std::string line;
  for (const Row& row : rows) {
    if (stop.stop_requested()) throw OutputError("cancelled while writing");
    if (!std::cout) return;
    line = lead;
    append_fields(row, "\t", line);
    show_text(line += row.empty() ? "()\n" : "\n");
  }
}

std::string Screen::show_framed(const Rows& rows) const {
  const std::size_t shown = std::min<std::size_t>(rows.size(), row_limit().value());
  Table table{.is_cut = shown < rows.total()};
  for (const auto& [name, type] : rows.columns()) {
    const bool is_numeric = type == Type::Number || type == Type::Unsigned || type == Type::Float;
    table.headings.push_back({name, std::string(to_string(type)), is_numeric});
  }
  for (std::size_t at = 0; at < shown; ++at) {
    std::vector<std::string>& cells = table.rows.emplace_back();
    for (const Value& value : rows[at]) {
      const auto* const symbol = std::get_if<std::string>(&value.variant());
      cells.push_back(symbol != nullptr ? *symbol : to_string(value));
    }
  }
  const Drawing drawing = draw(table, size().columns, out_.has_colour);
  std::cout << drawing.lines;
  std::string count = count_rows(rows.total());
  if (table.is_cut) count += fmt::format(" ({} shown)", shown);
  if (drawing.columns < table.headings.size())
    count += fmt::format(", {} columns ({} shown)", table.headings.size(), drawing.columns);
  return count;
}

void Screen::show_table(const Table& table) const {
  if (is_interactive_) {
    std::cout << draw(table, size().columns, out_.has_colour).lines;
    return;
  }
  for (const auto& row : table.rows) show_text(fmt::format("{}\n", fmt::join(row, "\t")));
}

void Screen::show_text(std::string_view lines) const {
  if (out_.is_terminal) {
    std::cout << printable(lines);
  } else {
    std::cout << lines;
  }
}

void Screen::show_stream(const std::stop_token& stop, const std::function<void(std::ostream&)>& write) const {
  if (!out_.is_terminal) return write(std::cout);
  LineBuffer buffer([&](std::string_view lines) {
    constexpr std::size_t kBytesBetweenChecks = 4096;
    while (!lines.empty() && !stop.stop_requested()) {
      const std::size_t length = std::min(lines.find('\n', kBytesBetweenChecks), lines.size());
      show_text(lines.substr(0, length));
      lines.remove_prefix(length);
    }
    return lines.empty();
  });
  std::ostream stream(&buffer);
  write(stream);
}

void Screen::show_note(std::string_view line) const {
  if (is_interactive_) std::cout << styled(printable(line), Style::Faint, out_.has_colour) << '\n';
}

void Screen::complain(std::string_view lines) const {
  if (lines.empty()) return;
  std::istringstream stream(err_.is_terminal ? printable(lines) : std::string(lines));
  for (std::string line; std::getline(stream, line);) {
    for (const auto& [label, style] : {std::pair{"error:", Style::Red}, {"warning:", Style::Yellow}}) {
      const std::size_t at = line.starts_with(' ') ? std::string::npos : line.find(label);
      if (at != std::string::npos)
        line.replace(at, std::string_view(label).size(), styled(label, style, err_.has_colour));
    }
    std::cerr << line + '\n';
  }
}

}  // namespace warplog::cli
