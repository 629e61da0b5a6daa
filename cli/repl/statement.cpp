#include "cli/repl/statement.hpp"

#include <algorithm>

namespace warplog::cli {
namespace {

using Kind = Token::Kind;

constexpr auto kQualifiers = std::to_array<std::string_view>({"brie", "btree", "btree_delete", "choice-domain", "eqrel",
                                                              "inline", "input", "magic", "no_inline", "no_magic",
                                                              "output", "overridable", "printsize", "stateful"});

/// What a directive cannot do without.
std::string_view required_mark(std::string_view directive) {
  if (directive == ".decl" || directive == ".plan") return "(";
  if (directive == ".comp" || directive == ".lattice") return "{";
  if (directive == ".functor") return ":";
  return directive == ".init" ? "=" : "";
}

}  // namespace

Statement::Statement(const Token& first) : head_(first.text), is_directive_(first.kind == Kind::Directive) {
  take(first);
}

void Statement::take(const Token& token) {
  if (depth_ == 0 && token.kind == Kind::Mark) outer_marks_ += token.text;
  if (token.is_one_of("([{")) ++depth_;
  if (token.is_one_of(")]}")) --depth_;
  has_body_ |= token.text == ":-";
  wants_more_ = token.is_one_of(",;:|=<!") || token.text == "choice-domain" ||
                (token.kind == Kind::Directive && token.text != ".once");
  // Anywhere but in an annotation, a full stop between brackets is a mistake, which more lines would not mend.
  const bool ends_clause = token.kind == Kind::Stop && (head_ != "@" || depth_ <= 0);
  const bool ends_annotation = head_ == "@" && token.is_one_of("]") && depth_ == 0;
  is_closed_ = ends_clause || ends_annotation || head_ == "}" || (head_ == ".comp" && token.is_one_of("{"));
}

bool Statement::is_whole() const {
  return is_closed_ || (is_directive_ && is_at_rest() && outer_marks_.find(required_mark(head_)) != std::string::npos);
}

bool Statement::is_continued_by(const Token& token) const {
  if (is_closed_ || token.kind == Kind::Directive) return false;
  if (!is_whole()) return true;
  return token.is_one_of("(){,:|=<>") || token.kind == Kind::String || token.kind == Kind::Stop ||
         std::ranges::count(kQualifiers, token.text) > 0;
}

}  // namespace warplog::cli
