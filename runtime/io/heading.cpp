#include "runtime/io/heading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <span>

#include "runtime/io/bad_fact.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/row_splitter.hpp"
#include "runtime/io/saved_text.hpp"

namespace warplog::runtime {
namespace {

using Policy = Dialect::HeaderPolicy;

/// How far down the columns' names are looked for.
constexpr std::size_t kMostLines = 12;

struct Line {
  std::string_view onward;  ///< The text from it on.
  std::string_view below;
  std::vector<std::string> fields;
  bool lacks_numbers = false;  ///< Where the relation has some.
  bool is_title = false;
};

class HeadingFinder {
 public:
  HeadingFinder(std::string_view text, const frontend::Relation& relation, const Dialect& dialect)
      : relation_(relation), dialect_(dialect), heading_{text} {
    read_lines(text);
  }

  Heading find() && {
    if (lines_.empty() || relation_.columns.empty()) return std::move(heading_);
    if (std::ranges::any_of(relation_.columns, is_numeric)) {
      skip_lines_without_numbers();
    } else {
      look_for_names();
    }
    if (skipped_ > 0) {
      const Line& header = lines_[skipped_ - 1];
      heading_.header = header.onward.substr(0, header.onward.size() - header.below.size());
      check_order(header);
    }
    return std::move(heading_);
  }

 private:
  /// Leaves out empty rows and comments, except that `headers` takes the first line whatever it holds.
  void read_lines(std::string_view text) {
    const LineJudge judge(relation_, dialect_);
    if (dialect_.headers) {
      RowSplitter splitter(text, dialect_);
      splitter.next_row(0);
      heading_.body = splitter.rest();
    }
    for (RowSplitter splitter(text, dialect_); !splitter.rest().empty() && lines_.size() < kMostLines;) {
      const std::string_view onward = splitter.rest();
      const bool is_declared = dialect_.headers && lines_.empty();
      LineJudge::Fields fields;
      try {
        fields = splitter.next_row(std::numeric_limits<std::size_t>::max());
      } catch (const BadFact&) {
        // Reading the rows will report it.
        lines_.push_back({onward, heading_.body});
        if (!is_declared) break;
        splitter = RowSplitter(heading_.body, dialect_);
        continue;
      }
      if (!is_declared && judge.is_filler(onward, fields.first(std::min(fields.size(), dialect_.width())))) {
        starts_with_comment_ = starts_with_comment_ || (lines_.empty() && onward.starts_with('#'));
        continue;
      }
      lines_.push_back({onward,
                        splitter.rest(),
                        {fields.begin(), fields.end()},
                        judge.is_heading(fields),
                        is_title(fields, dialect_.width())});
    }
    skipped_ = dialect_.headers && !lines_.empty() ? 1 : 0;
  }

  void skip_lines_without_numbers() {
    std::size_t end = skipped_;
    while (end < lines_.size() && lines_[end].lacks_numbers) ++end;
    // With no row below them, lines are a heading only if they end in the columns' names.
    if (end - skipped_ <= kMostHeadingLines && (end < lines_.size() || names_columns(lines_.back()))) skip_to(end);
  }

  /// Any line could be a row of symbols, so only the columns' names tell a header.
  void look_for_names() {
    const auto header = std::ranges::find_if(lines_, [&](const Line& line) { return names_columns(line); });
    const bool is_telling = std::ranges::any_of(relation_.columns, has_telling_name);
    if (header == lines_.end()) return doubt_first_line();
    const std::span<const Line> above(lines_.begin(), header);
    heading_.namesake = header->onward;
    if (above.size() < skipped_) return;

    const bool is_below_titles = std::ranges::all_of(above, &Line::is_title);
    const auto is_short = [&](const Line& line) { return line.fields.size() < dialect_.width(); };
    const bool is_sure =
        std::ranges::any_of(above, is_short) || (is_telling && (dialect_.headers || starts_with_comment_));
    if (is_below_titles && is_sure) {
      skip_to(above.size() + 1);
    } else if (is_below_titles && is_telling && dialect_.header_policy == Policy::Detect) {
      skip_unannounced_header(above.size());
    } else if (is_below_titles && !dialect_.headers) {
      warn(*header, "this row repeats the columns' names; if it is a header, read it by .input with headers=true");
    } else if (is_telling) {
      warn(*header, "this row repeats the columns' names; if it is a header, remove the lines down to it");
    } else {
      doubt_first_line();
    }
  }

  /// A header that stands twice, as an export writes it, loses no row.
  void skip_unannounced_header(std::size_t at) {
    skip_to(at + 1);
    const auto twin = std::ranges::find(lines_ | std::views::drop(at + 1), lines_[at].fields, &Line::fields);
    if (twin != lines_.end()) {
      heading_.namesake = twin->onward;
    } else {
      heading_.remarks.back() = {lines_[at].onward, "warning",
                                 "skipped this line as a header; if it is a row, read the file by .input to keep it"};
    }
  }

  void doubt_first_line() {
    const Line& first = lines_.front();
    const auto is_named = [&](const frontend::Column& column) {
      return has_telling_name(column) && place_of(column, first) < first.fields.size();
    };
    const bool is_unknown = dialect_.header_policy == Policy::Undeclared ||
                            (dialect_.header_policy == Policy::Detect && dialect_.delimiter != "\t");
    if (first.is_title && !lines_.back().is_title && dialect_.headers) {
      warn(first, "headers=true skips only this line; if it is a title above the header, remove it");
    } else if (first.is_title && !lines_.back().is_title) {
      warn(first, "this line is read as a row; if it is a title, remove it and any header");
    } else if (!dialect_.headers && (is_unknown || std::ranges::any_of(relation_.columns, is_named))) {
      warn(first, "this line is read as a row; if it is a header, read it by .input with headers=true");
    }
  }

  /// Fields are taken by their places, whatever the header calls them.
  void check_order(const Line& header) {
    if (names_columns(header)) return;
    std::vector<std::size_t> places;
    for (const frontend::Column& column : relation_.columns) {
      if (dialect_.sources[places.size()] != places.size()) return;
      if (places.emplace_back(place_of(column, header)) == header.fields.size()) return;
    }
    warn(header, fmt::format("this header has the columns of {} in other places; to go by their names, use .input "
                             "with columns=\"{}\"",
                             relation_.name, fmt::join(places, ":")));
  }

  static std::size_t place_of(const frontend::Column& column, const Line& line) {
    const auto is_name = [&](const std::string& field) { return spells_name(field, column.name); };
    return std::ranges::find_if(line.fields, is_name) - line.fields.begin();
  }

  [[nodiscard]] bool names_columns(const Line& line) const {
    return std::ranges::equal(relation_.columns, dialect_.sources, [&](const auto& column, std::size_t source) {
      return source < line.fields.size() && spells_name(line.fields[source], column.name);
    });
  }

  void skip_to(std::size_t end) {
    for (; skipped_ < end; ++skipped_) {
      const std::string_view place = lines_[skipped_].onward;
      if (skipped_ > 0 && names_columns(lines_[skipped_ - 1])) {
        heading_.remarks.push_back(
            {place, "warning", "skipped this line below the header, as it has no number; if it is a row, correct it"});
      } else {
        heading_.remarks.push_back({place, "note", "skipped this line as a title or a header"});
      }
      heading_.body = lines_[skipped_].below;
    }
  }

  void warn(const Line& line, std::string text) {
    if (!dialect_.is_verbatim)
      heading_.remarks.push_back({line.onward, "warning", std::move(text.append(kVerbatimHint))});
  }

  const frontend::Relation& relation_;
  const Dialect& dialect_;
  Heading heading_;
  std::vector<Line> lines_;
  std::size_t skipped_ = 0;
  bool starts_with_comment_ = false;
};

}  // namespace

Heading find_heading(std::string_view text, const frontend::Relation& relation, const Dialect& dialect) {
  return HeadingFinder(text, relation, dialect).find();
}

}  // namespace warplog::runtime
