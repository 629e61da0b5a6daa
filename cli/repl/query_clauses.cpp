#include "cli/repl/query_clauses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "cli/repl/tokens.hpp"
#include "warplog/errors.hpp"

namespace warplog::cli {
namespace {

using Kind = Token::Kind;
/// The last token is the full stop, so any other has a next.
using Cursor = std::vector<Token>::const_iterator;

bool starts_clause(const Token& word, const Token& next) {
  if (word.text == "order") return next.text == "by";
  return (word.text == "limit" || word.text == "timeout") && next.kind == Kind::Number;
}

[[noreturn]] void refuse(std::string_view expected, const Token& found) {
  throw UsageError(fmt::format("expected {}, found '{}'", expected, found.text));
}

template <class Number>
Number read_number(Cursor& at, std::string_view expected) {
  Number number{};
  const char* const last = at->text.data() + at->text.size();
  const auto [end, error] = std::from_chars(at->text.data(), last, number);
  if (error != std::errc{} || end != last) refuse(expected, *at);
  ++at;
  return number;
}

/// It starts at `by`.
std::vector<std::string> read_order(Cursor& at) {
  std::vector<std::string> keys;
  do {
    std::string& key = keys.emplace_back();
    if ((++at)->text == "-") key = (at++)->text;
    if (at->kind != Kind::Word) refuse("a variable to order by", *at);
    key += (at++)->text;
  } while (at->text == ",");
  if (at->text == "desc" || at->text == "DESC")
    throw UsageError(fmt::format("for a descending order, write -{}", keys.back()));
  return keys;
}

}  // namespace

void take_clauses(std::string& query, QueryOptions& options) {
  const std::vector<Token> tokens = tokens_of(query);
  const auto first = std::ranges::adjacent_find(tokens, starts_clause);
  if (first == tokens.end() || tokens.back().kind != Kind::Stop) return;
  std::set<std::string_view> seen;
  for (Cursor at = first; at->kind != Kind::Stop;) {
    if (!starts_clause(at[0], at[1])) refuse("order by VARIABLES, limit N, timeout SECONDS or a full stop", *at);
    const std::string_view word = (at++)->text;
    if (!seen.insert(word).second) throw UsageError(fmt::format("this query has a second {}", word));
    if (word == "order") {
      options.order_by = read_order(at);
    } else if (word == "limit") {
      options.limit = read_number<std::uint64_t>(at, "a number of rows");
    } else {
      options.timeout.emplace(read_number<double>(at, "a number of seconds"));
    }
  }
  query.replace(first->begin, std::string::npos, ".");
}

}  // namespace warplog::cli
