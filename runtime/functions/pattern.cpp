#include "runtime/functions/pattern.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <climits>
#include <string>
#include <utility>
#include <vector>

#include "runtime/functions/backtracking.hpp"
#include "runtime/functions/deep_stack.hpp"

namespace warplog::runtime {
namespace {

// std::regex recurses for each byte of a pattern that it compiles, and for each state that it enters at each byte of a
// text. These bounds hold for a build without optimisation too.
constexpr std::size_t kStackPerPatternByte = 4096;
constexpr std::size_t kStackPerState = 1024;
constexpr std::size_t kStatesPerPatternByte = 3;
constexpr std::size_t kMostStates = 100'000;
constexpr std::size_t kLargestStack = std::size_t{256} << 30;

std::string escape_byte(char byte) { return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte)); }

/// The dialects differ most in their classes and escapes, so std::regex is asked which bytes one stands for.
std::string list_bytes(std::string_view atom) {
  const std::regex reference(atom.begin(), atom.end());
  std::string bytes;
  for (int code = 0; code <= UCHAR_MAX; ++code) {
    const auto byte = static_cast<char>(code);
    if (std::regex_match(&byte, &byte + 1, reference)) bytes += escape_byte(byte);
  }
  return bytes.empty() ? R"([^\x00-\xff])" : fmt::format("[{}]", bytes);
}

std::size_t escape_length(std::string_view escape) {
  if (escape.starts_with("\\u")) return 6;
  if (escape.starts_with("\\x")) return 4;
  return escape.starts_with("\\c") ? 3 : 2;
}

std::size_t class_length(std::string_view text) {
  std::size_t end = 1;
  while (text.at(end) != ']') {
    const std::string_view rest = text.substr(end);
    if (rest.starts_with("[:") || rest.starts_with("[.") || rest.starts_with("[=")) {
      end += rest.find(rest[1], 2) + 2;
    } else {
      end += rest.starts_with('\\') ? escape_length(rest) : 1;
    }
  }
  return end + 1;
}

/// Spells a valid ECMAScript pattern in RE2's syntax.
class Translator {
 public:
  explicit Translator(std::string_view source) : rest_(source) {}

  /// Gives nothing for a pattern with a back-reference or a look-ahead.
  std::optional<std::string> translate() && {
    while (!rest_.empty()) {
      const bool back_reference = rest_.size() > 1 && rest_[0] == '\\' && rest_[1] >= '1' && rest_[1] <= '9';
      if (back_reference || rest_.starts_with("(?=") || rest_.starts_with("(?!")) return std::nullopt;
      translate_token();
    }
    return std::move(output_);
  }

 private:
  void translate_token() {
    switch (rest_[0]) {
      case '(':
        take(rest_.starts_with("(?:") ? 3 : 1);
        groups_.push_back(output_.size());
        output_ += "(?:";
        break;
      case ')':
        output_ += take(1);
        atom_ = groups_.back();
        groups_.pop_back();
        break;
      case '|':
      case '^':
      case '$':
        output_ += take(1);
        break;
      case '*':
      case '+':
      case '?':
        repeat(take(1));
        break;
      case '{':
        repeat(without_leading_zeros(take(rest_.find('}') + 1)));
        break;
      case '.':
        take(1);
        add_atom(R"([^\n\r])");
        break;
      case '[':
        add_atom(list_bytes(take(class_length(rest_))));
        break;
      case '\\':
        add_atom(rest_[1] == 'b' || rest_[1] == 'B' ? std::string(take(2)) : list_bytes(take(escape_length(rest_))));
        break;
      default:
        add_atom(escape_byte(take(1)[0]));
    }
  }

  /// RE2 reads `{01}` as four letters.
  static std::string without_leading_zeros(std::string_view counts) {
    static const std::regex zeros("([{,])0+(?=[0-9])");
    return std::regex_replace(std::string(counts), zeros, "$1");
  }

  void add_atom(std::string_view atom) {
    atom_ = output_.size();
    output_ += atom;
  }

  /// The group lets one quantifier follow another. Whether it is lazy makes no difference to a match of all the text.
  void repeat(std::string_view quantifier) {
    output_.insert(atom_, "(?:").append(")").append(quantifier);
    if (rest_.starts_with('?')) take(1);
  }

  std::string_view take(std::size_t length) { return std::exchange(rest_, rest_.substr(length)).substr(0, length); }

  std::string_view rest_;
  std::string output_;
  std::size_t atom_ = 0;             // Where the last thing that can be repeated starts in the output.
  std::vector<std::size_t> groups_;  // Where each open group starts.
};

std::unique_ptr<RE2> compile_linear(std::string_view source) {
  const std::optional<std::string> translation = Translator(source).translate();
  if (!translation) return nullptr;
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_log_errors(false);
  auto compiled = std::make_unique<RE2>(*translation, options);
  return compiled->ok() ? std::move(compiled) : nullptr;  // RE2 counts to 1,000 at most.
}

}  // namespace

Pattern::Pattern(std::string_view source)
    : most_states_(source.find('{') == std::string_view::npos ? kStatesPerPatternByte * (source.size() + 1)
                                                              : kMostStates) {
  run_with_stack(kStackPerPatternByte * source.size(), [&] {
    std::regex reference(source.begin(), source.end());
    linear_ = compile_linear(source);
    if (!linear_) backtracking_ = std::move(reference);
  });
}

Pattern::~Pattern() = default;

std::optional<bool> Pattern::matches_all_of(std::string_view text, Allowance& allowance) const {
  if (!backtracking_) return RE2::FullMatch({text.data(), text.size()}, *linear_);
  const std::size_t per_byte = kStackPerState * most_states_;
  std::optional<bool> matches;
  run_with_stack(per_byte * std::min(text.size() + 1, kLargestStack / per_byte),
                 [&] { matches = match_within(*backtracking_, text, allowance); });
  return matches;
}

}  // namespace warplog::runtime
