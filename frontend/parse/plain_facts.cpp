#include "frontend/parse/plain_facts.hpp"

#include <string>
#include <vector>

#include "frontend/parse/literal.hpp"

namespace warplog::frontend {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }
bool is_space(char byte) { return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r'; }
bool is_name_byte(char byte) { return is_letter(byte) || is_digit(byte) || byte == '_' || byte == '?' || byte == '.'; }
bool is_string_byte(char byte) { return byte != '"' && byte != '\\' && byte != '\n'; }

/// Finds the parts of one fact after another.
class FactScanner {
 public:
  explicit FactScanner(std::string_view text) : text_(text) {}

  /// Whether a plain fact comes next.
  bool scan() {
    skip(is_space);
    const std::size_t begin = at_;
    skip(is_name_byte);
    name_ = since(begin);
    literals_.clear();
    if (!accept_mark('(')) return false;
    do {
      if (!scan_literal()) return false;
    } while (accept_mark(','));
    // A letter would make the full stop part of a directive.
    return accept_mark(')') && accept_mark('.') && (at_ == text_.size() || !is_letter(text_[at_]));
  }

  [[nodiscard]] std::size_t position() const { return at_; }
  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] const std::vector<std::string_view>& literals() const { return literals_; }

 private:
  bool scan_literal() {
    skip(is_space);
    const std::size_t begin = at_;
    if (accept('"')) {
      skip(is_string_byte);
      if (!accept('"')) return false;
    } else {
      accept('-');
      if (!skip(is_digit) || (accept('.') && !skip(is_digit))) return false;
      if (accept('e') || accept('E')) {
        if (!accept('-')) accept('+');
        if (!skip(is_digit)) return false;
      }
    }
    literals_.push_back(since(begin));
    return true;
  }

  template <typename Test>
  bool skip(const Test& test) {
    const std::size_t begin = at_;
    while (at_ < text_.size() && test(text_[at_])) ++at_;
    return at_ > begin;
  }

  bool accept(char byte) {
    if (at_ == text_.size() || text_[at_] != byte) return false;
    ++at_;
    return true;
  }

  bool accept_mark(char mark) {
    skip(is_space);
    return accept(mark);
  }

  [[nodiscard]] std::string_view since(std::size_t begin) const { return text_.substr(begin, at_ - begin); }

  std::string_view text_;
  std::size_t at_ = 0;
  std::string_view name_;
  std::vector<std::string_view> literals_;
};

Constant read_literal(std::string_view text, Span span, SymbolPool& symbols, Reporter& reporter) {
  if (text.starts_with('"')) {
    const std::string_view bytes = text.substr(1, text.size() - 2);
    return {.form = Constant::Form::String, .span = span, .bits = symbols.intern(std::string(bytes))};
  }
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  Constant constant = digits.find_first_of(".eE") == std::string_view::npos ? read_integer(digits, span, reporter)
                                                                            : read_float(digits, span, reporter);
  constant.negative = negative;
  return constant;
}

}  // namespace

std::size_t read_plain_facts(std::string_view text, std::uint32_t offset, syntax::Scope& scope, SymbolPool& symbols,
                             Reporter& reporter) {
  const auto span_of = [&](std::string_view part) {
    const std::uint32_t begin = offset + static_cast<std::uint32_t>(part.data() - text.data());
    return Span{begin, begin + static_cast<std::uint32_t>(part.size())};
  };
  std::size_t taken = 0;
  for (FactScanner fact(text); fact.scan(); taken = fact.position()) {
    const auto entry = scope.facts.find({std::string(fact.name()), fact.literals().size()});
    if (entry == scope.facts.end()) break;
    syntax::FactTable& table = entry->second;
    table.names.push_back(span_of(fact.name()));
    for (const std::string_view literal : fact.literals()) {
      table.constants.push_back(read_literal(literal, span_of(literal), symbols, reporter));
    }
  }
  return taken;
}

}  // namespace warplog::frontend
