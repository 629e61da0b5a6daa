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
  .type List = [head: number, tail: List]  .type Tree = Leaf {} | Box {x: number} | Fork {l: Tree, r: Tree}
  .type State = On {} | Off {}  .decl list(x: List)  .decl tree(x: Tree)  .decl state(x: State)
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

TEST_CASE("an integer is converted for a function of floats, unless it can be read as one") {
  check_flattenings({
      {"f(sqrt(x)) :- n(x).", {"f(_2) :- n(x), _1 = to_float(x), _2 = sqrt(_1)."}},
      {"f(exp(1 / 4)).", {"f(_2) :- _1 = 1.0 / 4.0, _2 = exp(_1)."}},
      {"f(mean x : u(x)).", {"f(_2) :- _2 = mean _1 : { u(x), _1 = to_float(x) }."}},
      {"f(mean 1 / 2 : yes()).", {"f(_2) :- _2 = mean _1 : { yes(), _1 = 1.0 / 2.0 }."}},
  });
}

TEST_CASE("the names of the numeric functions are not reserved") {
  check_flattenings({
      {".decl abs, exp(abs: number) exp(abs(abs)) :- abs(abs), abs(abs) > 1, !abs (2), (abs(3)), (abs(4)) = abs.",
       {"exp(_3) :- abs(abs), abs(3), !abs(2), _1 = abs(abs), _2 = abs(4), _3 = abs(abs), _1 > 1, _2 = abs."}},
      {".type exp = ceil {floor: float} .functor log(sqrt: float): float .decl round(x: exp) .output round(IO=stdout)"
       "round($ceil(@log(log(1)))).",
       {"round(_3) :- _1 = log(1.0), _3 = [0, _2], _2 = @log(_1)."}},
      {".comp exp { .decl log(x: number) } .init log = exp n(count : log.log(_)).",
       {"n(_2) :- _2 = count : { log.log(_1) }."}},
  });
}

TEST_CASE("undeclared columns suit the functions and the aggregates") {
  const Program program = accept(R"(.input given
    first(min s : word(s)). word(s) :- text(s). word(cat(s, s)) :- text(s).
    least(min x : given(x)). root(sqrt(x)) :- least(x). text("a") :- root(_).)");
  const auto kind_of = [&](const std::string& name) {
    return std::ranges::find(program.relations, name, &Relation::name)->columns.at(0).kind;
  };
  CHECK(kind_of("first") == Kind::Symbol);
  CHECK(kind_of("given") == Kind::Number);
  CHECK(kind_of("root") == Kind::Float);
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
      {"yes() :- true, m(1), !false.", {"yes() :- m(1)."}},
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

TEST_CASE("records and branches become constructions") {
  check_flattenings({
      {"list([x, l]) :- list(l), n(x).", {"list(_1) :- list(l), n(x), _1 = [x, l]."}},
      {"n(x) :- list([_, [x, nil]]).", {"n(x) :- list(_2), _1 = [x, nil], _2 = [_, _1]."}},
      {"tree($Fork(t, t)) :- tree(t).", {"tree(_2) :- tree(t), _1 = [t, t], _2 = [1, _1]."}},
      {"n(x) :- tree($Box(x)), tree($Fork(_, _)).", {"n(x) :- tree(_1), tree(_2), _1 = [0, x], _2 = [1, _]."}},
      {"yes() :- tree($Fork($Leaf(), $Box(1))).", {"yes() :- tree($Fork($Leaf(), $Box(1)))."}},
      {"yes() :- state(x), x != $On().", {"yes() :- state(x), x != 1."}},
      {"e(x, y) :- [x, 1] = [2, y].", {"e(x, y) :- x = 2, 1 = y."}},
  });
}

TEST_CASE("functors become calls, computations or nothing") {
  check_flattenings({
      {R"(s(x + cat(x, "a", x)) :- s(x).)", {R"(s(_2) :- s(x), _1 = cat(x, "a", x), _2 = cat(x, _1).)"}},
      {"n(to_number(x)) :- n(x); f(x); s(x).",
       {"n(x) :- n(x).", "n(_1) :- f(x), _1 = to_number(x).", "n(_1) :- s(x), _1 = to_number(x)."}},
      {"a(as(x, A)), n(ord(x)) :- b(x).", {"a(x) :- b(x).", "n(x) :- b(x)."}},
      {"n(ord(x)) :- s(x).", {"n(_1) :- s(x), _1 = x."}},
      {R"(yes() :- s(x), !match("a", x).)", {R"(yes() :- s(x), _1 = match("a", x), _1 = 0.)"}},
      {"e(range(0, 3), $) :- true.", {"e(_1, _2) :- _1 = range(0, 3), _2 = autoinc()."}},
      {".functor g(x: float): symbol s(@g(1)).", {"s(_1) :- _1 = @g(1.0)."}},
      {"u(recursive_iteration_cnt()) :- u(_); yes().",
       {"u(_2) :- u(_), _1 = finished_rounds(), _2 = _1 + 1u.", "u(0u) :- yes()."}},
  });
}

TEST_CASE("an aggregate has variables of its own, and a witness a copy of its body") {
  check_flattenings({
      {"n(x + y) :- x = min v : m(v), y = max v : m(v).",
       {"n(_4) :- _4 = x + y, _1 = min v : { m(v) }, _3 = max v_2 : { m(v_2) }, x = _1, y = _3."}},
      {"n(x) :- _ = max y : e(x, y).",
       {"n(x) :- e(x, y), _4 = max y_2 : { e(x_3, y_2) }, _1 = max, max = _4, y = max."}},
      {"n(x) <= n(y) :- x < y.", {"n(x) <= n(y) :- x < y."}},
  });

  const Program program = accept(std::string(kDeclarations) + "n(c) :- m(x), c = count : { e(x, y), !m(y) }.");
  const Rule& rule = program.rules.at(0);
  const Aggregate& aggregate = rule.body.aggregates.at(0);
  REQUIRE((aggregate.outer.size() == 1 && aggregate.locals.size() == 1));
  CHECK(rule.variables[aggregate.outer[0]].name == "x");
  CHECK(rule.variables[aggregate.locals[0]].name == "y");
}

TEST_CASE("a wildcard that an aggregate does not count is warned of") {
  const auto warnings = [](const std::string& rule) {
    return std::ranges::count_if(compile_text(kDeclarations + rule, "p.dl").diagnostics, [](const Diagnostic& found) {
      return found.message.ends_with("[uncounted-wildcard]");
    });
  };
  CHECK(warnings("n(count : { m(_), e(_, 1) }).") == 2);
  CHECK(warnings("n(count : { e(x, _), !m(x), x > 0 }).") == 0);
  CHECK(warnings("n(min x : { m(x), e(x, _) }).") == 0);
}

TEST_CASE("constant records are rows too, and are numbered once") {
  const std::string text = R"(.type List = [head: number, tail: List]
.type Tree = Box {x: List} | Leaf {}
.decl r(x: List, y: Tree) choice-domain (x), (x, y)
.limitsize r(n=5)
r([7, nil], $Leaf()).
r([8, [7, nil]], $Box([7, nil])).
)";
  const Program program = accept(text);
  CHECK(program.rules.empty());
  CHECK(program.records.at(2) == std::vector<Value>{7, kNil, 1, kEmptyRecord, 8, 1, 0, 1});
  CHECK(to_string(program) == text);
}

TEST_CASE("a relation is observed if an output depends on it") {
  const Program program = accept(".decl top, base, spare() .input spare .printsize top top() :- 0 = count : base().");
  CHECK((program.relations[0].is_observed && program.relations[1].is_observed));
  CHECK_FALSE(program.relations[2].is_observed);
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
  const Compilation compilation = compile_text(".number_type N .type S .decl r(n: N, s: S) input", "p.dl");
  REQUIRE(compilation.program.has_value());
  CHECK(to_string(*compilation.program) == ".decl r(n: number, s: symbol)\n.input r\n");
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
