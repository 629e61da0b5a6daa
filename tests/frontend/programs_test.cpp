// Programs that are accepted, and the flat programs that they become.
#include <algorithm>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <string>
#include <vector>

#include "frontend/compile.hpp"
#include "frontend/print.hpp"

namespace warplog::frontend {
namespace {

constexpr const char* kDeclarations = R"(
  .decl n(x: number)  .decl m(x: number)  .decl e(x: number, y: number)  .decl yes()
  .decl u(x: unsigned)  .decl f(x: float)  .decl s(x: symbol)
  .type A <: number  .type B <: number  .type C <: number  .type InA <: AliasOfA  .type AliasOfA = A
  .type AB = A | B  .type BC = B | C
  .decl a(x: A)  .decl b(x: B)  .decl in_a(x: InA)  .decl ab(x: AB)  .decl bc(x: BC)
)";

Program accept(const std::string& text) {
  Compilation compilation = compile_text(text, "p.dl");
  for (const Diagnostic& diagnostic : compilation.diagnostics) UNSCOPED_INFO(render(diagnostic));
  REQUIRE(compilation.program.has_value());
  return std::move(*compilation.program);
}

struct Flattening {
  std::string source;
  std::vector<std::string> rules;
};

void check_flattenings(const std::vector<Flattening>& cases) {
  for (const auto& [source, expected] : cases) {
    CAPTURE(source);
    const Program program = accept(kDeclarations + source);
    std::vector<std::string> rules;
    for (const Rule& rule : program.rules) rules.push_back(to_string(program, rule));
    CHECK(rules == expected);
  }
}

TEST_CASE("heads, disjunctions and negated groups expand to conjunctions") {
  check_flattenings({
      {"n(x), m(y) :- e(x, y).", {"n(x) :- e(x, y).", "m(y) :- e(x, y)."}},
      {"n(x) :- m(x), x > 0; e(x, _).", {"n(x) :- m(x), x > 0.", "n(x) :- e(x, _)."}},
      {"n(x) :- (m(x); e(x, x)), (x < 1; x > 2).",
       {"n(x) :- m(x), x < 1.", "n(x) :- e(x, x), x < 1.", "n(x) :- m(x), x > 2.", "n(x) :- e(x, x), x > 2."}},
      {"n(x) :- m(x), !(e(x, _); x <= 3).", {"n(x) :- m(x), !e(x, _), x > 3."}},
      {"n(x) :- m(x), !(yes(), !e(x, 1)).", {"n(x) :- m(x), !yes().", "n(x) :- m(x), e(x, 1)."}},
      {"n(y) :- !!m(x), !(y != x).", {"n(y) :- m(x), y = x."}},
      {"yes() :- true, !false.", {"yes() :- true."}},
      {"n(x) :- m(x), false.", {}},
      {"n(x) :- m(x), ((x) + 1) > 2, ((x > 1)).", {"n(x) :- m(x), _1 = x + 1, _1 > 2, x > 1."}},
  });
}

TEST_CASE("expressions become computations on fresh variables") {
  check_flattenings({
      {"n(1 + 2).", {"n(_1) :- _1 = 1 + 2."}},
      {"n(x) :- m(x), m(x + 1), !e(x * 2, _).", {"n(x) :- m(x), m(_1), !e(_2, _), _1 = x + 1, _2 = x * 2."}},
      {"n(z) :- z = y - 1, y = x, m(x).", {"n(z) :- m(x), _1 = y - 1, z = _1, y = x."}},
      {"n(_1 + 1) :- m(_1).", {"n(_2) :- m(_1), _2 = _1 + 1."}},
      {"n(min(1, 2, max(3, 4))).", {"n(_3) :- _1 = min(1, 2), _2 = max(3, 4), _3 = min(_1, _2)."}},
      {"n(--2).", {"n(_1) :- _1 = -(-2)."}},
  });
}

TEST_CASE("operators bind as in Soufflé") {
  check_flattenings({
      {"n(1 lor 2 lxor 3 land 4 bor 5 bxor 6 band 7 bshl 8 + 9 * 10 ^ 11).",
       {"n(_10) :- _1 = 10 ^ 11, _2 = 9 * _1, _3 = 8 + _2, _4 = 7 bshl _3, _5 = 6 band _4, _6 = 5 bxor _5, "
        "_7 = 4 bor _6, _8 = 3 land _7, _9 = 2 lxor _8, _10 = 1 lor _9."}},
      {"n(1 - 2 - 3).", {"n(_2) :- _1 = 1 - 2, _2 = _1 - 3."}},
      {"n(1 / 2 % 3).", {"n(_2) :- _1 = 1 / 2, _2 = _1 % 3."}},
      {"n(1 bshr 2 bshru 3).", {"n(_2) :- _1 = 1 bshr 2, _2 = _1 bshru 3."}},
      {"n(2 ^ 3 ^ 4).", {"n(_2) :- _1 = 3 ^ 4, _2 = 2 ^ _1."}},
      {"n(-2 ^ 2).", {"n(_2) :- _1 = 2 ^ 2, _2 = -(_1)."}},
      {"n((-2) ^ -2).", {"n(_1) :- _1 = (-2) ^ -2."}},
      {"n(lnot 1 * bnot 2).", {"n(_3) :- _1 = lnot(1), _2 = bnot(2), _3 = _1 * _2."}},
  });
}

TEST_CASE("a literal takes its kind from its context") {
  check_flattenings({
      {"f(1 / 2).", {"f(_1) :- _1 = 1.0 / 2.0."}},
      {"u(x + 1) :- u(x), x < 3.", {"u(_1) :- u(x), _1 = x + 1u, x < 3u."}},
      {"yes() :- 1 / 2 = 0.", {"yes() :- _1 = 1 / 2, _1 = 0."}},
      {"yes() :- x = 1, y = 1.5, x < y.", {"yes() :- x = 1.0, y = 1.5, x < y."}},
      {"yes() :- 1 < 0xFFFFFFFFFFFFFFFF.", {"yes() :- 1u < 18446744073709551615u."}},
      {"yes() :- x = 1, !u(x).", {"yes() :- !u(x), x = 1u."}},
      {"yes() :- n(x); f(x).", {"yes() :- n(x).", "yes() :- f(x)."}},
  });
}

TEST_CASE("a value may go where its supertypes are wanted") {
  check_flattenings({
      {"n(x), a(x), ab(x) :- in_a(x).", {"n(x) :- in_a(x).", "a(x) :- in_a(x).", "ab(x) :- in_a(x)."}},
      {"b(x) :- ab(x), bc(x).", {"b(x) :- ab(x), bc(x)."}},
      {"a(x) :- n(x), a(y), x = y.", {"a(x) :- n(x), a(y), x = y."}},
      {"a(x) :- a(x), !b(x).", {"a(x) :- a(x), !b(x)."}},
      {"a(x + 1) :- b(x).", {"a(_1) :- b(x), _1 = x + 1."}},
  });
}

TEST_CASE("constant facts are rows, not rules") {
  const Program program = accept(R"(
    .decl n(x: number)  .decl mixed(u: unsigned, f: float, s: symbol)  .decl yes()
    n(-9223372036854775808). n(0x1F). n(-0b11). n(010). n(1.2.3.4).
    mixed(18446744073709551615, -0.5, "b"). yes(). mixed(0x2u, 3, "a"). mixed(0, 100000000000000000000, "b").
  )");
  const auto bits = [](double value) { return std::bit_cast<Value>(value); };
  CHECK(program.rules.empty());
  CHECK(program.relations[0].facts == std::vector<Value>{std::numeric_limits<Value>::min(), 31, -3, 10, 0x01020304});
  CHECK(program.relations[1].facts == std::vector<Value>{-1, bits(-0.5), 0, 2, bits(3), 1, 0, bits(1e20), 0});
  CHECK(program.relations[1].fact_count == 3);
  CHECK(program.relations[2].fact_count == 1);
}

TEST_CASE("symbols are bytes, numbered in order of first occurrence") {
  std::string text = ".decl s(x: symbol) s(x) :- x = \"\xFF\xC3\xA9 // \\t\\\"\\\\\".";
  std::vector<std::string> expected{"\xFF\xC3\xA9 // \t\"\\"};
  for (int i = 0; i < 200; ++i) text += " s(\"" + std::to_string(i % 100) + "\").";
  for (int i = 0; i < 100; ++i) expected.push_back(std::to_string(i));
  CHECK(accept(text).symbols == expected);
}

TEST_CASE("a program prints as one that means the same") {
  const std::string printed = to_string(accept(R"(
    /// Annotations, hints and comments leave no trace.
    @[any { "tokens" (at) [all] }] .decl e, type(@[doc] x: Weight, ?y: symbol) brie no_magic
    .type Weight <: float /* ** */
    .input e(IO=file, delimiter="\t", headers=true, n=3)  .output e, type()  .printsize type
    e(0.00001, "\n").type(x * 2, y) :- @![inner] e(x, y).
  )"));
  CHECK(printed == R"(.decl e(x: float, ?y: symbol)
.decl type(x: float, ?y: symbol)
.input e(IO="file", delimiter="\t", headers="true", n="3")
.output e
.output type
.printsize type
e(0.00001, "\n").
type(_1, y) :- e(x, y), _1 = x * 2.0.
)");
  CHECK(to_string(accept(printed)).ends_with("type(_1, y) :- e(x, y), _2 = x * 2.0, _1 = _2.\n"));
}

TEST_CASE("legacy forms work, with a warning each") {
  const Compilation compilation = compile_text(".number_type N .type S .decl r(n: N, s: S) output", "p.dl");
  REQUIRE(compilation.program.has_value());
  CHECK(to_string(*compilation.program) == ".decl r(n: number, s: symbol)\n.output r\n");
  CHECK(std::ranges::count(compilation.diagnostics, Severity::Warning, &Diagnostic::severity) == 3);
}

TEST_CASE("a byte order mark and CR LF are harmless") {
  const Program program = accept("\xEF\xBB\xBF.decl n(x: number) // one\r\nn(x) :-\r\n  n(x).\r\n");
  CHECK(program.relations.at(0).position.column == 7);
  CHECK(program.rules.at(0).position.line == 2);
}

TEST_CASE("components group mutual recursion, and come after what they read") {
  const Program program = accept(R"(
    .decl top, odd, even, base, alone()
    top() :- even(), !odd().  odd() :- even().  even() :- odd(), base().  base() :- base().
  )");
  CHECK(program.components == std::vector<std::vector<RelationId>>{{3}, {1, 2}, {0}, {4}});
}

TEST_CASE("a long chain of relations needs no deep stack") {
  constexpr RelationId kLength = 20'000;
  std::string text = ".decl r" + std::to_string(kLength) + "()";
  for (RelationId i = kLength; i > 0; --i) {
    const std::string name = "r" + std::to_string(i - 1);
    text += " .decl " + name + "() r" + std::to_string(i) + "() :- " + name + "().";
  }
  const Program program = accept(text);
  REQUIRE(program.components.size() == kLength + 1);
  CHECK(program.components.front().front() == kLength);
}

}  // namespace
}  // namespace warplog::frontend
