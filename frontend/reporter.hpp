// Collects the diagnostics of one compilation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "frontend/source_manager.hpp"

namespace warplog::frontend {

/// A message is kept once for each place, however many of the clauses that a rule expands to repeat it.
class Reporter {
 public:
  static constexpr std::size_t kMaxErrors = 100;

  explicit Reporter(const SourceManager& sources) : sources_(&sources) {}

  void error(Span span, std::string message, std::vector<std::string> notes = {});
  void warning(Span span, std::string message, std::vector<std::string> notes = {});

  /// A warning that can be silenced by its name.
  void warning(std::string_view name, Span span, std::string message, std::vector<std::string> notes = {});

  /// Drops the warnings of that name from now on, or every warning if it is `all`.
  void silence(std::string name) { silenced_.insert(std::move(name)); }

  void silence_before(std::uint32_t offset) { first_warned_ = offset; }

  /// Shows at this span the errors that lie in earlier texts.
  void blame(Span span) { blamed_ = span; }

  [[nodiscard]] bool has_errors() const { return error_count_ > 0; }

  /// Whether further errors are dropped, so that looking for them is wasted.
  [[nodiscard]] bool is_full() const { return error_count_ >= kMaxErrors; }

  /// In source order.
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;

 private:
  bool add(Severity severity, Span span, std::string message, std::vector<std::string> notes);

  const SourceManager* sources_;
  std::map<std::pair<std::uint32_t, std::string>, Diagnostic> by_place_;
  std::set<std::string, std::less<>> silenced_;
  std::uint32_t first_warned_ = 0;
  Span blamed_;
  std::size_t error_count_ = 0;
};

}  // namespace warplog::frontend
