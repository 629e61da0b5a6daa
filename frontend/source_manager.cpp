#include "frontend/source_manager.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "support/byte_order_mark.hpp"

namespace warplog::frontend {

std::optional<Span> SourceManager::add(std::string name, std::string text, std::uint32_t first_line) {
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (text.size() >= std::numeric_limits<std::uint32_t>::max() - next_offset_) return std::nullopt;

  const Span whole{next_offset_, next_offset_ + static_cast<std::uint32_t>(text.size())};
  next_offset_ = whole.end + 1;  // The end of a text is a place in it too.

  std::vector<std::uint32_t> line_begins{whole.begin};
  for (auto at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
    line_begins.push_back(whole.begin + static_cast<std::uint32_t>(at) + 1);
  }
  sources_.push_back(std::make_shared<Source>(
      Source{whole.begin, std::move(text), std::move(line_begins), {{0, std::move(name), first_line}}, nullptr}));
  return whole;
}

std::optional<Span> SourceManager::add_preprocessed(const std::string& name, std::string text, std::string original) {
  const std::optional<Span> whole = add(name, std::move(text));
  if (whole) {
    sources_.back()->originals = std::make_unique<OriginalLines>();
    sources_.back()->originals->add(name, std::move(original));
  }
  return whole;
}

void SourceManager::mark_line(Span marker, std::string file, std::uint32_t line) {
  Source& source = source_at(marker.begin);
  if (file.empty()) file = source.origins.back().file;
  source.origins.push_back({source.line_at(marker.end) + 1, std::move(file), line});
}

void SourceManager::keep_only(const std::vector<Span>& places) {
  std::vector<bool> is_needed(sources_.size() + 1);
  for (const Span place : places) is_needed[count_up_to(place.begin)] = true;
  std::size_t count = 0;
  for (std::shared_ptr<Source>& source : std::exchange(sources_, {})) {
    if (is_needed[++count]) sources_.push_back(std::move(source));
  }
}

std::string_view SourceManager::text(Span span) const {
  const Source& source = source_at(span.begin);
  return std::string_view(source.text).substr(span.begin - source.begin, span.end - span.begin);
}

void SourceManager::place(Diagnostic& diagnostic, Span span) const {
  diagnostic.position = position(span);
  diagnostic.source_line = line(span);
  diagnostic.length = span.end - span.begin;
  if (const auto& originals = source_at(span.begin).originals) originals->restore(diagnostic);
}

std::string_view SourceManager::line(Span span) const {
  const Source& source = source_at(span.begin);
  std::string_view rest = source.text;
  rest.remove_prefix(source.line_begins[source.line_at(span.begin)] - source.begin);
  rest = rest.substr(0, rest.find('\n'));
  if (rest.ends_with('\r')) rest.remove_suffix(1);
  return rest;
}

Position SourceManager::position(Span span) const {
  const Source& source = source_at(span.begin);
  const std::uint32_t line = source.line_at(span.begin);
  const Origin& origin = *std::prev(std::ranges::upper_bound(source.origins, line, {}, &Origin::first_line));
  return {origin.file, origin.file_line + (line - origin.first_line), span.begin - source.line_begins[line] + 1};
}

std::string SourceManager::where(Span span) const {
  const Position place = position(span);
  return fmt::format("{}:{}:{}", place.file, place.line, place.column);
}

std::uint32_t SourceManager::Source::line_at(std::uint32_t offset) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(line_begins, offset) - line_begins.begin() - 1);
}

std::size_t SourceManager::count_up_to(std::uint32_t offset) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(sources_, offset, {}, &Source::begin) - sources_.begin());
}

}  // namespace warplog::frontend
