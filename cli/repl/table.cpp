#include "cli/repl/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "cli/terminal_text.hpp"

namespace warplog::cli {
namespace {

using Widths = std::vector<std::size_t>;

constexpr std::size_t kFramePerColumn = 3;
constexpr std::size_t kNarrowestText = 10;

std::size_t framed_width(const Widths& widths) {
  return std::accumulate(widths.begin(), widths.end(), kFramePerColumn * widths.size() + 1);
}

Widths natural_widths(const Table& table, std::size_t most) {
  Widths widths;
  for (const Table::Heading& heading : table.headings) {
    std::size_t width = std::max(heading.name.size(), heading.type.size());
    for (const auto& row : table.rows) width = std::max(width, display_width(row[widths.size()]));
    widths.push_back(std::min(width, most));
  }
  return widths;
}

/// The widths of the columns that fit. A number that is cut short would mislead, so those keep their width.
Widths fit(const Table& table, std::size_t room) {
  const Widths natural = natural_widths(table, room);
  Widths widths = natural;
  for (std::size_t at = 0; at < widths.size(); ++at) {
    if (!table.headings[at].is_numeric) widths[at] = std::min(widths[at], kNarrowestText);
  }
  if (framed_width(widths) > room) room -= std::min(room, kFramePerColumn + 1);
  while (widths.size() > 1 && framed_width(widths) > room) widths.pop_back();
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t at = 0; at < widths.size() && framed_width(widths) < room; ++at) {
      if (widths[at] == natural[at]) continue;
      ++widths[at];
      has_grown = true;
    }
  }
  return widths;
}

class Frame {
 public:
  Frame(const Table& table, Widths widths, bool has_colour)
      : table_(table), widths_(std::move(widths)), has_colour_(has_colour) {}

  [[nodiscard]] std::string rule(std::string_view left, std::string_view middle, std::string_view right) const {
    std::string line(left);
    for (std::size_t at = 0; at < widths_.size(); ++at)
      line += fmt::format("{}{:─<{}}", at == 0 ? "" : middle, "", widths_[at] + 2);
    if (lacks_columns()) line += fmt::format("{}───", middle);
    return styled(line.append(right), Style::Faint, has_colour_) + '\n';
  }

  [[nodiscard]] std::string row(const std::vector<std::string>& cells, std::optional<Style> style = {}) const {
    const std::string bar = styled("│", Style::Faint, has_colour_);
    std::string line = bar;
    for (std::size_t at = 0; at < widths_.size(); ++at) {
      std::string cell = shortened(cells[at], widths_[at]);
      const std::string padding(widths_[at] - display_width(cell), ' ');
      if (style) cell = styled(cell, *style, has_colour_);
      line += fmt::format(" {} {}", table_.headings[at].is_numeric ? padding + cell : cell + padding, bar);
    }
    return line + (lacks_columns() ? " … " + bar : "") + '\n';
  }

 private:
  [[nodiscard]] bool lacks_columns() const { return widths_.size() < table_.headings.size(); }

  const Table& table_;
  Widths widths_;
  bool has_colour_;
};

}  // namespace

std::string styled(std::string_view text, Style style, bool has_colour) {
  return has_colour ? fmt::format("\033[{}m{}\033[0m", static_cast<int>(style), text) : std::string(text);
}

Drawing draw(Table table, std::size_t width, bool has_colour) {
  for (auto& row : table.rows) {
    for (std::string& cell : row) cell = printable(cell, "");
  }
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const Table::Heading& heading : table.headings) {
    names.push_back(heading.name);
    types.push_back(heading.type);
  }
  const Widths widths = fit(table, width);
  const Frame frame(table, widths, has_colour);
  std::string lines = frame.rule("┌", "┬", "┐") + frame.row(names, Style::Bold);
  if (!std::ranges::all_of(types, &std::string::empty)) lines += frame.row(types, Style::Faint);
  if (!table.rows.empty()) lines += frame.rule("├", "┼", "┤");
  for (const auto& row : table.rows) lines += frame.row(row);
  if (table.is_cut) lines += frame.row(std::vector<std::string>(names.size(), "…"), Style::Faint);
  return {lines + frame.rule("└", "┴", "┘"), widths.size()};
}

}  // namespace warplog::cli
