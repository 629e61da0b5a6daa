#include "frontend/reporter.hpp"

#include <fmt/format.h>

namespace warplog::frontend {

void Reporter::error(Span span, std::string message, std::vector<std::string> notes) {
  if (span.begin < blamed_.begin) {
    notes.push_back("this arises at " + sources_->where(span));
    span = blamed_;
  }
  if (!is_full() && add(Severity::Error, span, std::move(message), std::move(notes))) ++error_count_;
}

void Reporter::warning(Span span, std::string message, std::vector<std::string> notes) {
  if (span.begin < first_warned_ || silenced_.contains("all")) return;
  add(Severity::Warning, span, std::move(message), std::move(notes));
}

void Reporter::warning(std::string_view name, Span span, std::string message, std::vector<std::string> notes) {
  if (!silenced_.contains(name)) warning(span, fmt::format("{} [{}]", message, name), std::move(notes));
}

bool Reporter::add(Severity severity, Span span, std::string message, std::vector<std::string> notes) {
  const auto [entry, is_new] = by_place_.try_emplace({span.begin, message});
  if (is_new) {
    entry->second = {.severity = severity, .message = std::move(message), .notes = std::move(notes)};
    sources_->place(entry->second, span);
    // A generated program may be one line, of which each of its many warnings would keep a copy.
    constexpr std::size_t kLongLine = 1000;
    std::string& line = entry->second.source_line;
    if (severity == Severity::Warning && by_place_.size() > kMaxErrors && line.size() > kLongLine)
      std::string().swap(line);
  }
  return is_new;
}

std::vector<Diagnostic> Reporter::diagnostics() const {
  std::vector<Diagnostic> all;
  all.reserve(by_place_.size());
  for (const auto& [place, diagnostic] : by_place_) all.push_back(diagnostic);
  if (is_full()) all.back().notes.push_back(fmt::format("checking stopped after {} errors", kMaxErrors));
  return all;
}

}  // namespace warplog::frontend
