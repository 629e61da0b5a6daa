#pragma once

#include <string>

#include "cli/repl/tokens.hpp"

namespace warplog::cli {

/// Follows the tokens of one statement, query or command, to tell whether it could end after them.
class Statement {
 public:
  explicit Statement(const Token& first);

  void take(const Token& token);

  /// The directive, or the first name.
  [[nodiscard]] const std::string& head() const { return head_; }
  [[nodiscard]] bool is_directive() const { return is_directive_; }
  [[nodiscard]] bool is_rule() const { return has_body_; }
  /// Nothing can be added to it.
  [[nodiscard]] bool is_closed() const { return is_closed_; }
  /// Its brackets are balanced, and it does not end in an operator.
  [[nodiscard]] bool is_at_rest() const { return depth_ <= 0 && !wants_more_; }
  /// It may end here. A directive has no full stop, so it may also go on.
  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] bool is_continued_by(const Token& token) const;

 private:
  std::string head_;
  bool is_directive_;
  bool has_body_ = false;
  bool is_closed_ = false;
  bool wants_more_ = false;
  int depth_ = 0;
  std::string outer_marks_;  ///< Those outside brackets, and the brackets that open there.
};

}  // namespace warplog::cli
