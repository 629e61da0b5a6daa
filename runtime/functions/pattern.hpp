#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <regex>
#include <string_view>

#include "runtime/functions/allowance.hpp"

namespace re2 {
class RE2;
}  // namespace re2

namespace warplog::runtime {

/// An ECMAScript regular expression over bytes.
///
/// Soufflé gives its patterns to std::regex, so that is the judge of what a pattern means. But it backtracks, on the
/// stack, so RE2 does the matching unless the pattern needs what RE2 lacks.
class Pattern {
 public:
  /// Throws std::regex_error.
  explicit Pattern(std::string_view source);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  /// If so, matching takes no allowance.
  [[nodiscard]] bool is_linear() const { return !backtracking_; }
  /// Gives nothing if backtracking passes the allowance.
  [[nodiscard]] std::optional<bool> matches_all_of(std::string_view text, Allowance& allowance) const;

 private:
  std::unique_ptr<re2::RE2> linear_;
  std::optional<std::regex> backtracking_;
  std::size_t most_states_ = 0;
};

}  // namespace warplog::runtime
