#include <algorithm>
#include <array>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <regex>

#include "runtime/functions/host_functions.hpp"
#include "runtime/functions/souffle_tables.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using frontend::Function;
using frontend::Kind;
using frontend::Value;

struct Host {
  std::optional<Value> call(Function function, const std::vector<Value>& arguments, Kind kind = Kind::Number) {
    return functions.evaluate({.function = function, .kind = kind}, arguments, allowance);
  }
  std::string spell(Function function, const std::vector<Value>& arguments, Kind kind = Kind::Number) {
    return std::string(symbols.text(call(function, arguments, kind).value_or(0)));
  }
  std::optional<Value> match(std::string_view pattern, std::string_view text) {
    return call(Function::Match, {symbols.intern(pattern), symbols.intern(text)});
  }

  runtime::SymbolTable symbols;
  runtime::RecordTable records;
  runtime::HostFunctions functions{symbols, records};
  runtime::Allowance allowance;
};

TEST_CASE_METHOD(Host, "string functions", "[functions]") {
  const Value abc = symbols.intern("abc");
  CHECK(spell(Function::Cat, {abc, abc}) == "abcabc");
  CHECK(spell(Function::Substr, {abc, 1, -1}) == "bc");
  CHECK(spell(Function::Substr, {abc, 4, 1}).empty());
  CHECK(functions.take_warnings().size() == 1);
  CHECK(spell(Function::ToString, {std::bit_cast<Value>(1.5)}, Kind::Float) == "1.500000");
  CHECK(call(Function::Contains, {symbols.intern("b"), abc}) == 1);
  CHECK(call(Function::FromString, {symbols.intern(" -0x1Fz")}) == -31);
  CHECK_FALSE(call(Function::FromString, {abc}));
}

TEST_CASE_METHOD(Host, "patterns mean what std::regex says", "[functions]") {
  for (const char* pattern :
       {"", ".", "..", "[^]", "[]a", "a**", "a+?b", "a{02}", "(a|)b", "\\s", "\\x61\\u0062", "\\pL", "[[:alpha:]\\]]+",
        "^a$|\\bab\\B.", "(a)\\1", "(?!b).", "a{0,2000}", "a]", "\\\\"}) {
    const std::regex reference(pattern);
    for (const char* text : {"", "a", "b", "aa", "ab", "abc", "a]", "pL", "\r", "\v", "\\", "\xC3\xA9"}) {
      CAPTURE(pattern, text);
      CHECK(match(pattern, text) == (std::regex_match(text, reference) ? 1 : 0));
    }
  }
}

TEST_CASE_METHOD(Host, "a long symbol exhausts neither time nor the stack", "[functions]") {
  const std::string text(200'000, 'a');
  CHECK(match("(a*)*b", text) == 0);
  CHECK(match("(a)(b|a)*\\1", text) == 1);
}

TEST_CASE_METHOD(Host, "backtracking keeps to its allowance", "[functions]") {
  int checks = 0;
  allowance.is_time_up = [&] { return ++checks % 100 == 0; };
  for (const char* pattern : {"(a|aa)*\\1*b", "(?=(a|aa)*b).*", "(a|aa){0,2000}b", "(|){60}(?!a)"}) {
    CAPTURE(pattern);
    CHECK_FALSE(match(pattern, std::string(100, 'a')));
  }
  CHECK(match("(a)\\1", "aa") == 1);

  allowance = {.bytes = 1 << 20};
  CHECK_FALSE(match("(a)(b|a)*\\1", std::string(200'000, 'a')));
  CHECK(allowance.peak_bytes > allowance.bytes);
}

TEST_CASE_METHOD(Host, "an invalid pattern warns once", "[functions]") {
  CHECK(match("a[", "a") == -1);
  CHECK(match("a[", "b") == -1);
  CHECK(functions.take_warnings().size() == 1);
}

TEST_CASE("users' functors take and give C's types", "[functions]") {
  frontend::Program program;
  program.functors = {{"half", {{.kind = Kind::Float}}, {.kind = Kind::Float}},
                      {"describe",
                       {{}, {.kind = Kind::Unsigned}, {.kind = Kind::Float}, {.kind = Kind::Symbol}},
                       {.kind = Kind::Symbol}},
                      {"absent"}};
  auto& calls = program.rules.emplace_back().body.calls;
  calls = {{Function::User, 0}, {Function::User, 1}};
  runtime::SymbolTable symbols;
  const runtime::FunctorLibraries libraries{.directories = {"nowhere", WARPLOG_FUNCTOR_DIRECTORY}};

  runtime::RecordTable records;
  runtime::HostFunctions functions(symbols, records, libraries);
  functions.bind({0, 1}, program);
  runtime::Allowance allowance;
  const Value half = functions.evaluate(calls[0], std::array{std::bit_cast<Value>(3.0)}, allowance).value_or(0);
  const auto text = functions.evaluate(calls[1], std::array<Value, 4>{-1, -1, half, symbols.intern("s")}, allowance);
  CHECK(symbols.text(text.value_or(0)) == "-1 18446744073709551615 1.500000 s");

  CHECK_THROWS_WITH(runtime::HostFunctions(symbols, records, {.names = {"none"}}).bind({0}, program),
                    ContainsSubstring("libnone.so"));
  CHECK_THROWS_WITH(functions.bind({2}, program), ContainsSubstring("the functor absent"));
}

TEST_CASE_METHOD(Host, "what the tables of stateful functors return stays in place", "[functions]") {
  souffle::SymbolTable& texts = functions.souffle_symbols();
  souffle::RecordTable& rows = functions.souffle_records();
  const std::string& first = texts.decode(texts.encode("first"));
  const Value* const fields = rows.unpack(rows.pack({7, 8}), 2);
  for (Value more = 0; more < 100'000; ++more) {
    texts.decode(texts.encode(std::to_string(more)));
    rows.pack(rows.unpack(rows.pack({more, more}), 2), 2);
  }
  symbols.keep_only(std::vector<bool>(symbols.size()));
  CHECK(first == "first");
  CHECK(std::vector(fields, fields + 2) == std::vector<Value>{7, 8});
  CHECK(texts.weakContains("99999"));
  CHECK_FALSE(texts.weakContains("absent"));
  CHECK(texts.findOrInsert("first") == std::pair<Value, bool>{0, false});
  CHECK(texts.findOrInsert("absent").second);
  CHECK(texts.begin()->first == "first");
  CHECK(rows.pack(nullptr, 0) == frontend::kEmptyRecord);
  CHECK(rows.unpack(frontend::kNil, 2) == nullptr);
  CHECK_THROWS_AS(texts.decode(-1), std::out_of_range);

  std::size_t count = 0;
  rows.enumerate(
      [&](const Value* row, std::size_t arity, Value record) { count += rows.pack(row, arity) == record ? 1 : 0; });
  CHECK(count == 100'001);
}

TEST_CASE("symbols keep their numbers, and rank by their bytes", "[functions]") {
  std::vector<std::string> texts;
  for (int i = 0; i < 30'000; ++i) texts.push_back(std::string(i % 20, '\xE9') + std::to_string(i / 20));
  texts.emplace_back();
  runtime::SymbolTable symbols(texts);
  const std::vector<Value> ranks = symbols.ranks(3);

  std::vector<std::string> by_rank(texts.size());
  for (const std::string& text : texts) by_rank.at(ranks.at(symbols.intern(text))) = text;
  std::ranges::sort(texts);
  CHECK(by_rank == texts);
}

}  // namespace
}  // namespace warplog::test
