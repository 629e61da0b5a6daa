#include "frontend/source/original_lines.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <optional>
#include <utility>

#include "frontend/source/files.hpp"
#include "frontend/source_manager.hpp"
#include "frontend/wording.hpp"
#include "support/byte_order_mark.hpp"
#include "support/read_file.hpp"

namespace warplog::frontend {
namespace {

/// The columns, from 0, of the bytes that are neither spaces nor part of a comment.
std::vector<std::size_t> marks_of(std::string_view line) {
  std::vector<std::size_t> marks;
  bool in_string = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (!in_string && rest.starts_with("//")) break;
    if (!in_string && rest.starts_with("/*")) {
      at = std::min(line.find("*/", at + 2), line.size()) + 1;
    } else if (std::isspace(static_cast<unsigned char>(line[at])) == 0) {
      marks.push_back(at);
      if (line[at] == '"') in_string = !in_string;
      if (line[at] == '\\' && at + 1 < line.size()) marks.push_back(++at);
    }
  }
  return marks;
}

/// Matches an expanded line with its original from both ends. What lies between came from macros.
class Alignment {
 public:
  Alignment(std::string_view expanded, std::string_view original)
      : expanded_(marks_of(expanded)), original_(marks_of(original)) {
    const std::size_t most = std::min(expanded_.size(), original_.size());
    while (prefix_ < most && expanded[expanded_[prefix_]] == original[original_[prefix_]]) ++prefix_;
    while (prefix_ + suffix_ < most &&
           expanded[expanded_[expanded_.size() - 1 - suffix_]] == original[original_[original_.size() - 1 - suffix_]]) {
      ++suffix_;
    }
  }

  /// Where a column of the expanded line lies in the original, unless a macro wrote it.
  [[nodiscard]] std::optional<std::size_t> locate(std::size_t column) const {
    const auto mark = static_cast<std::size_t>(std::ranges::lower_bound(expanded_, column) - expanded_.begin());
    if (mark < prefix_) return original_[mark];
    const std::size_t from_end = expanded_.size() - mark;
    if (from_end == 0) return end();
    if (from_end <= suffix_) return original_[original_.size() - from_end];
    return std::nullopt;
  }

  [[nodiscard]] std::size_t first_change() const { return prefix_ < original_.size() ? original_[prefix_] : end(); }

 private:
  [[nodiscard]] std::size_t end() const { return original_.empty() ? 0 : original_.back() + 1; }

  std::vector<std::size_t> expanded_;
  std::vector<std::size_t> original_;
  std::size_t prefix_ = 0;
  std::size_t suffix_ = 0;
};

}  // namespace

void OriginalLines::add(const std::string& file, std::string text) { files_[file].text = std::move(text); }

void OriginalLines::restore(Diagnostic& diagnostic) {
  const std::scoped_lock lock(mutex_);
  Position& position = diagnostic.position;
  const std::vector<std::string_view>& lines = lines_of(position.file);
  if (position.line == 0 || position.line > lines.size()) return;

  const std::string_view original = lines[position.line - 1];
  const std::string_view expanded = diagnostic.source_line;
  const Alignment alignment(expanded, original);
  const std::size_t column = std::min<std::size_t>(position.column - 1, expanded.size());
  const std::optional<std::size_t> first = alignment.locate(column);
  const std::optional<std::size_t> last = alignment.locate(column + std::max(diagnostic.length, 1U) - 1);
  if (!first)
    diagnostic.notes.push_back("after the expansion of macros, this place reads " + quote(expanded.substr(column)));
  position.column = static_cast<std::uint32_t>(first.value_or(alignment.first_change()) + 1);
  diagnostic.length = first && last ? static_cast<std::uint32_t>(*last - *first + 1) : 1;
  diagnostic.source_line = original;
}

const std::vector<std::string_view>& OriginalLines::lines_of(const std::string& file) {
  if (!files_.contains(file)) add(file, is_plain_file(file) ? read_file(file).value_or("") : "");
  auto& [text, lines] = files_.at(file);
  if (!lines.empty()) return lines;
  for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
    std::string_view& line = lines.emplace_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

}  // namespace warplog::frontend
