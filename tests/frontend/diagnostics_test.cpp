// Programs that are refused, and the words for it.
#include <catch2/catch_test_macros.hpp>
#include <string>
#include <utility>
#include <vector>

#include "frontend/compile.hpp"

namespace warplog::frontend {
namespace {

using Lines = std::vector<std::string>;

/// These follow the text under test, so that its lines count from 1.
constexpr const char* kDeclarations = R"(
  .decl n(x: number)  .decl edge(x: number, y: number)  .decl u(x: unsigned)  .decl f(x: float)  .decl s(x: symbol)
  .type A <: number  .type B <: number  .type AB = A | B  .decl a(x: A)  .decl b(x: B)
  .type R = [x: A, next: R]  .type Tree = Leaf {} | Box {x: A}  .type E = On {} | Off {}
  .decl list(x: R)  .decl tree(x: Tree)  .decl state(x: E)  .functor g(x: A): number
)";

/// Each error as "LINE:COL message".
Lines errors(const std::string& text) {
  const Compilation compilation = compile_text(text, "p.dl");
  Lines lines;
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.severity != Severity::Error) continue;
    const Position& at = diagnostic.position;
    lines.push_back(std::to_string(at.line) + ':' + std::to_string(at.column) + ' ' + diagnostic.message);
  }
  CHECK(compilation.program.has_value() == lines.empty());
  return lines;
}

std::string rendered(const std::string& text, const CompileOptions& options = {}) {
  std::string all;
  for (const Diagnostic& diagnostic : compile_text(text, "p.dl", options).diagnostics) {
    if (diagnostic.severity == Severity::Error) all += render(diagnostic);
  }
  return all;
}

struct Refusal {
  std::string source;
  std::string error;
};

void check_refusals(const std::vector<Refusal>& cases) {
  for (const auto& [source, error] : cases) {
    CAPTURE(source);
    CHECK(errors(source + kDeclarations) == Lines{error});
  }
}

std::string repeat(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST_CASE("a syntax error says what could stand there") {
  check_refusals({
      {"n(1 2).", "1:5 expected ',' or ')', found '2'"},
      {"n(1) n(2).", "1:6 expected ',', ':-' or '.', found 'n'"},
      {"n(x) :- n(x) n(x).", "1:14 expected ',', ';' or '.', found 'n'"},
      {"n(x) :- n(x), .", "1:15 expected an atom or a comparison, found '.'"},
      {"n(x) :- x + 1, n(x).", "1:14 expected a comparison, found ','"},
      {"n(1 +).", "1:6 expected an expression, found ')'"},
      {"n(x) :- n(x)", "1:13 missing '.' at the end of this fact or rule"},
      {".decl r(x number)", "1:11 expected ':', found 'number'"},
      {".decl r(count: number)", "1:9 expected a name or ')', found 'count'"},
      {".dcel r(x: number)", "1:1 unknown directive '.dcel'"},
      {"+ n(1).", "1:1 expected a fact, a rule or a directive, found '+'"},
      {"n(1 & 2).", "1:5 unexpected character '&'"},
      {"n(\xC3\xA9).", "1:3 unexpected byte 0xC3 outside a string or comment"},
      {"s(\"open).", "1:3 this string has no closing quote"},
      {"n(1). /* open", "1:7 this comment has no closing '*/'"},
      {R"(s("a\q").)", R"(1:5 unknown escape sequence '\q')"},
      {"n(0x10000000000000000).", "1:3 '0x10000000000000000' does not fit in 64 bits"},
      {"f(1e400).", "1:3 '1e400' is out of the range of a float"},
      {"f(1). f(1e).", "1:10 expected ',' or ')', found 'e'"},
      {"log(1)\nlog(2).", "1:7 missing '.' at the end of this fact or rule"},
      {"n(1.2.3.256).", "1:3 each part of an IP address must be at most 255"},
      {"}", "1:1 this '}' closes no component"},
  });
  CHECK(errors(".comp C {") == Lines{"1:7 component 'C' has no closing '}'"});
  CHECK(errors("n(1,\n") == Lines{"1:5 expected an expression, but the file ends"});
}

TEST_CASE("parsing goes on at the next statement") {
  CHECK(errors("n(1)\nn(,).\n.decl r(\n.decl t()\nn(x) :- ). .plan 0: (1)\nn(2 3).") ==
        Lines{"1:5 missing '.' at the end of this fact or rule", "2:3 expected an expression, found ','",
              "4:1 expected a name or ')', found '.decl'", "5:9 expected an atom or a comparison, found ')'",
              "6:5 expected ',' or ')', found '3'"});
}

TEST_CASE("deep nesting is an error, not a crash") {
  constexpr int kDeep = 20'000;
  for (const std::string& source : {
           "n(" + repeat("(", kDeep) + "1" + repeat(")", kDeep) + ").",
           "n(" + repeat("-", kDeep) + "1).",
           "n(" + repeat("1 + ", kDeep) + "1).",
           "n(" + repeat("(", 100) + "1" + repeat(repeat("+ 1", 200) + ")", 100) + ").",
           "n(" + repeat("[1, ", kDeep) + "nil" + repeat("]", kDeep) + ").",
           "n(1) :- " + repeat("(", kDeep) + "n(1)" + repeat(")", kDeep) + ".",
       }) {
    const Lines found = errors(source + kDeclarations);
    REQUIRE(found.size() == 1);
    CHECK(found[0].ends_with("nested more than 1000 deep"));
  }
  CHECK(errors(repeat(".comp C {", kDeep) + repeat("}", kDeep)).back().ends_with("nested more than 1000 deep"));
  CHECK(errors("n(" + repeat("1 + ", 900) + "1) :- " + repeat("-1 < 2, ", 999) + "true." + kDeclarations).empty());
}

TEST_CASE("declarations are checked") {
  check_refusals({
      {".decl r(x: numbr) r(1).", "1:12 type 'numbr' is not declared"},
      {".decl r() .decl r()", "1:17 relation 'r' is declared twice"},
      {".decl r(x: number, x: number)", "1:20 'r' has two columns named 'x'"},
      {".decl r() magic magic", "1:17 the qualifier 'magic' is given twice"},
      {".decl r() brie btree", "1:16 a relation can have only one of 'brie', 'btree', 'btree_delete' and 'eqrel'"},
      {".type T <: number .type T <: symbol", "1:25 type 'T' is declared twice"},
      {".type float <: number", "1:7 type 'float' is built in, and cannot be declared"},
      {".type T = A | T .type U <: T .decl r(x: U) r(1).", "1:7 type 'T' is defined in terms of itself"},
      {".type T = A | symbol", "1:15 union 'T' mixes number and symbol types"},
      {".type T <: AB", "1:12 'AB' is a union, and cannot have a subtype"},
      {".output r", "1:9 relation 'r' is not declared"},
      {".printsize n, n", "1:15 'n' has '.printsize' twice"},
  });
}

TEST_CASE("a relation has at most 64 columns") {
  std::string columns = "c0: number";
  for (int i = 1; i < 64; ++i) columns += ", c" + std::to_string(i) + ": number";
  CHECK(errors(".decl r(" + columns + ")").empty());
  CHECK(errors(".decl r(" + columns + ", last: number)") ==
        Lines{"1:7 'r' has 65 columns, and at most 64 are supported"});
}

TEST_CASE("atoms and variables are checked") {
  check_refusals({
      {"n(x), a(x) :- r(x), (x = 1; x = 2).", "1:15 relation 'r' is not declared"},
      {"edge(1).", "1:1 'edge' has 2 columns, but is given 1 argument"},
      {"n(x) :- n(x, x).", "1:9 'n' has 1 column, but is given 2 arguments"},
      {"s(bob).", "1:3 a fact cannot hold the variable 'bob'"},
      {"n(y) :- n(x).", "1:3 variable 'y' is not bound"},
      {"n(x) :- n(x), !edge(x, y).", "1:24 variable 'y' is not bound"},
      {"n(x) :- n(x + 1).", "1:3 variable 'x' is not bound"},
      {"n(y) :- n(x), x = y + 1.", "1:3 variable 'y' is not bound"},
      {"n(x) :- n(x); x > 1.", "1:3 variable 'x' is not bound"},
      {"n(_) :- n(_).", "1:3 '_' has no value, so it cannot stand in the head of a rule"},
      {"n(x) :- n(x), x = _.", "1:19 '_' has no value, so it cannot stand in a comparison"},
      {"n(1) :- n(_ + 1).", "1:11 '_' has no value, so it cannot stand in a computation"},
      {"n(1) :- !n(2).", "1:9 'n' depends on its own negation: n -> !n"},
      {"n(1) :- " + repeat("(n(1); n(2)), ", 70) + "true.", "1:1 this rule expands to more than 10000 alternatives"},
  });
}

TEST_CASE("types are checked") {
  check_refusals({
      {"s(1).", "1:3 '1' is not of type symbol"},
      {"n(1u).", "1:3 '1u' is not of type number"},
      {"n(1) :- n(1.5).", "1:11 '1.5' is not of type number"},
      {"u(-1).", "1:3 '-1' is out of the range of unsigned"},
      {"n(9223372036854775808).", "1:3 '9223372036854775808' is out of the range of number"},
      {"n(x) :- s(x).", "1:3 'x' has type symbol, but column 'x' of 'n' has type number"},
      {"a(x) :- n(x).", "1:3 'x' has type number, but column 'x' of 'a' has type A"},
      {"a(y) :- n(x), y = x.", "1:3 'y' has type number, but column 'x' of 'a' has type A"},
      {"n(x) :- a(x), b(x).", "1:17 'x' has type A, but column 'x' of 'b' has type B"},
      {"n(x) :- n(x), !f(x).", "1:18 'x' has type number, but column 'x' of 'f' has type float"},
      {"n(x) :- n(x), f(y), x < y.", "1:21 cannot compare number with float"},
      {"n(x + y) :- n(x), f(y).", "1:3 '+' cannot be applied to number and float"},
      {"u(-x) :- u(x).", "1:3 '-' cannot be applied to unsigned"},
      {"f(1) :- f(1 % 2).", "1:11 '1 % 2' gives number or unsigned, where float is needed"},
  });
}

TEST_CASE("records and algebraic types are checked") {
  check_refusals({
      {".type U = R | A", "1:7 union 'U' cannot hold 'R'"},
      {".type U = E | A", "1:7 union 'U' cannot hold 'E'"},
      {".type U <: R", "1:12 'R' is a record, and cannot have a subtype"},
      {".type U = [x: A, x: A]", "1:18 'U' has two fields named 'x'"},
      {".type U = [x: Nope] .decl r(x: U) r([1]).", "1:15 type 'Nope' is not declared"},
      {".type U = Up {} | Up {x: A}", "1:19 branch 'Up' is declared twice"},
      {"tree($Lief()).", "1:7 branch 'Lief' is not declared"},
      {"tree($Box()).", "1:6 'Box' has 1 field, but is given 0 arguments"},
      {"tree($Box(x)) :- b(x).", "1:11 'x' has type B, but field 'x' of 'Box' has type A"},
      {"tree(nil).", "1:6 'nil' has type record, but column 'x' of 'tree' has type Tree"},
      {"state(0).", "1:7 '0' is not of type E"},
      {"n($On()).", "1:3 '$On()' has type E, but column 'x' of 'n' has type number"},
      {"list([1]).", "1:6 'R' has 2 fields, but this record has 1"},
      {"list([1, [1.5, nil]]).", "1:11 '1.5' is not of type number"},
      {"b(x) :- list([x, _]).", "1:3 'x' has type A, but column 'x' of 'b' has type B"},
      {"n(1) :- list(x), list(y), x < y.", "1:27 values of type R have no order"},
      {"n(1) :- [1, 2] = [1].", "1:18 cannot compare a record of 2 fields with one of 1"},
      {"n(1) :- [1u] != [1.0].", "1:18 cannot compare unsigned with float"},
      {"n(1) :- x = nil.", "1:13 nothing says which type of record this 'nil' is"},
      {"list([1, _]) :- n(1).", "1:10 '_' has no value, so it cannot stand in the head of a rule"},
      {"n(1) :- !list([1, _]).", "1:19 '_' has no value, so it cannot stand in a record of a negated atom"},
      {"n(1) :- list(x), x != [1, _].", "1:27 '_' has no value, so it cannot stand in a comparison"},
      {"list(as(0, R)).", "1:9 '0' is not of type R"},
      {"a(as(x, number)) :- a(x).", "1:3 'as(x, number)' has type number, but column 'x' of 'a' has type A"},
  });
}

TEST_CASE("functors are checked") {
  check_refusals({
      {"n(strlen(1)).", "1:3 'strlen' cannot be applied to number"},
      {"f(log(8, 2)).", "1:3 'log' takes 1 argument, but is given 2"},
      {"f(sqrt()).", "1:3 'sqrt' takes 1 argument, but is given 0"},
      {"s(abs(x)) :- s(x).", "1:3 'abs' cannot be applied to symbol"},
      {"n(x) :- n(x), abs(x).", "1:15 relation 'abs' is not declared"},
      {"n(range(1)).", "1:3 'range' takes 2 or 3 arguments, but is given 1"},
      {"s(to_string(x)) :- list(x).", "1:3 'to_string' cannot be applied to R"},
      {"s(ord(x)) :- s(x).", "1:3 'ord(x)' has type number, but column 'x' of 's' has type symbol"},
      {R"(n(x) :- n(x), match("a", x).)", "1:26 'match' needs symbols, but 'x' has type number"},
      {"n(autoinc()).", "1:3 a fact cannot hold 'autoinc'"},
      {"n(autoinc()) :- n(_).", "1:3 'autoinc' cannot stand in a recursive rule"},
      {"n(@h(1)).", "1:4 functor 'h' is not declared"},
      {"n(@g(1, 2)).", "1:3 'g' has 1 parameter, but is given 2 arguments"},
      {"n(@g(x)) :- b(x).", "1:6 'x' has type B, but parameter 'x' of 'g' has type A"},
      {"a(@g(1)).", "1:3 '@g(1)' has type number, but column 'x' of 'a' has type A"},
      {".functor h(): A .functor h(): A", "1:26 functor 'h' is declared twice"},
      {".functor h(x: R): A", "1:10 functor 'h' must be 'stateful' to take or give the type 'R'"},
      {"n(@@g x : 0, { a(x) }).", "1:5 to aggregate, 'g' must take the result so far and a value"},
      {".lattice A<> { Bottom -> 0 }", "1:10 lattice 'A' has no 'Lub'"},
      {".lattice A<> { Lub -> 0 }", "1:23 'Lub' must be a user-defined functor"},
      {".decl r(x: A<>)", "1:12 type 'A' has no '.lattice'"},
  });
}

TEST_CASE("aggregates are checked") {
  check_refusals({
      {"n(count : { a(x); b(x) }).", "1:13 an aggregate cannot range over a disjunction"},
      {"n(count : { n(_) }).", "1:13 'n' depends on an aggregate of itself: n -> n"},
      {"n(min x : { a(y) }).", "1:7 variable 'x' is not bound"},
      {"n(y) :- a(x), y = sum x : { b(_) }.", "1:23 variable 'x' is not bound"},
      {"n(min _ : a(x)).", "1:7 '_' has no value, so it cannot stand in an aggregate's value"},
      {"edge(x, y) :- y = count : a(x).", "1:19 variable 'x' is bound only inside this 'count'"},
      {"n(min x : list(x)).", "1:7 'min' needs number, unsigned, float or symbol, but 'x' has type R"},
      {"f(mean x : s(x)).", "1:8 'mean' needs number, unsigned or float, but 'x' has type symbol"},
      {"n(mean x : u(x)).", "1:3 'mean x : u(x)' has type float, but column 'x' of 'n' has type number"},
      {"a(sum x : b(x)).", "1:3 'sum x : b(x)' has type B, but column 'x' of 'a' has type A"},
      {"n(i) :- edge(i, j), 0 = count : { a(i), j > 0 }, 0 = count : { a(j), i > 0 }.",
       "1:54 this aggregate and an earlier one depend on each other"},
  });
  CHECK(errors(std::string("edge(x, y) :- x = count : a(y), y = count : a(x).") + kDeclarations) ==
        Lines{"1:6 variable 'x' is not bound", "1:9 variable 'y' is not bound"});
}

TEST_CASE("equivalences, choices, subsumptions and limits are checked") {
  check_refusals({
      {".decl r(x: A) eqrel", "1:7 an 'eqrel' has 2 columns, and 'r' has 1"},
      {".decl r(x: A, y: B) eqrel", "1:7 the columns of an 'eqrel' have one type, and 'r' has A and B"},
      {".decl r(x: A) choice-domain y", "1:29 'r' has no column 'y'"},
      {"n(x) <= a(y) :- x < y.", "1:1 a row of 'n' cannot be subsumed by a row of 'a'"},
      {".decl r() r() <= r() :- true.", "1:7 'r' has no columns, and cannot have a subsumption"},
      {".decl r(x: A) brie r(x) <= r(y) :- x < y.", "1:7 'r' has a subsumption, and cannot be 'brie'"},
      {"n(x) <= n(y) :- x < z.", "1:21 variable 'z' is not bound"},
      {".limitsize n", "1:12 '.limitsize' needs a number of rows"},
      {".limitsize n(n=1) .limitsize n(n=2)", "1:30 'n' has '.limitsize' twice"},
      {".decl r = debug_delta(q)", "1:23 relation 'q' is not declared"},
      {".decl r = debug_delta(r)", "1:23 'r' is a 'debug_delta' itself"},
  });
}

TEST_CASE("one run reports every error, with its line, a caret and notes") {
  CHECK(rendered(".decl edge, path(x: number) .decl p, q, r()\r\n"
                 "\tpath(x) :- /* \xC3\xA9 */ egde(x).\r\n"
                 "path(nod) :- edge(node).\n"
                 "p() :- !q(). q() :- r(). r() :- p().") ==
        "p.dl:2:22: error: relation 'egde' is not declared\n"
        "    2 | \tpath(x) :- /* \xC3\xA9 */ egde(x).\n"
        "      | \t                   ^~~~\n"
        "  note: did you mean 'edge'?\n"
        "p.dl:3:6: error: variable 'nod' is not bound\n"
        "    3 | path(nod) :- edge(node).\n"
        "      |      ^~~\n"
        "  note: did you mean 'node'?\n"
        "p.dl:4:8: error: 'p' depends on its own negation: p -> !q -> r -> p\n"
        "    4 | p() :- !q(). q() :- r(). r() :- p().\n"
        "      |        ^~~~\n"
        "  note: 'p' negates 'q' at p.dl:4:8\n"
        "  note: 'q' reads 'r' at p.dl:4:21\n"
        "  note: 'r' reads 'p' at p.dl:4:33\n"
        "  note: to repeat these rules until nothing changes, write '.iterate p'\n");
}

TEST_CASE("notes help with a mistyped directive and a reserved word") {
  CHECK(rendered(".ouptut r").ends_with("note: did you mean '.output'?\n"));
  CHECK(rendered("n(count) :- n(1).").ends_with("note: 'count' is a reserved word, and cannot be a name\n"));
}

TEST_CASE("a note names the conversion between two types of numbers") {
  const auto ends_with = [](const std::string& text, const std::string& note) {
    return rendered(text + kDeclarations).ends_with("note: " + note + '\n');
  };
  CHECK(ends_with("n(round(x)) :- f(x).", "convert it with 'to_number(...)'"));
  CHECK(ends_with("n(1) :- n(x), n(sqrt(x)).", "convert it with 'to_number(...)'"));
  CHECK(ends_with("f(abs(x)) :- n(x).", "convert it with 'to_float(...)'"));
  const std::string either = "convert the first with 'to_float(...)', or the second with 'to_number(...)'";
  CHECK(ends_with("f(x * log(x)) :- n(x).", either));
  CHECK(ends_with("n(x) :- n(x), x < exp(x).", either));
  CHECK(ends_with("a(x) :- n(x).", "'x' has its type from 'n' at p.dl:1:9"));
}

TEST_CASE("notes translate the habits of other dialects") {
  const std::vector<std::pair<std::string, Lines>> habits = {
      {"negation is written '!'",
       {"n(x) :- a(x), not b(x).", "n(x) :- a(x), NOT b(x).", "n(x) :- a(x), not(b(x)).", "n(x) :- a(x), \\+ b(x).",
        "n(x) :- a(x), ~b(x)."}},
      {"a symbol is written in double quotes",
       {"s('text').", "#define A\ns('text').", "s(\xE2\x80\x9Cz\xE2\x80\x9D)."}},
      {"equality is written '='", {"n(x) :- a(x), x == 1.", "n(y) :- a(x), y is x + 1."}},
      {"inequality is written '!='", {"n(x) :- a(x), x <> 1.", "n(x) :- a(x), x \\= 1.", "n(x) :- a(x), x =\\= 1."}},
      {"'at most' is written '<='", {"n(x) :- a(x), x =< 1."}},
      {"a rule is written 'head :- body.'", {"n(x) <- a(x)."}},
      {"a comment begins with '//'", {"% facts\nn(1).", "n(x) :- a(x), % why\n b(x).", "-- facts\nn(1)."}},
      {"conditions that must all hold are joined by ','", {"n(x) :- a(x) AND b(x).", "n(x) :- a(x) && b(x)."}},
      {"alternatives are joined by ';'", {"n(x) :- a(x) or b(x).", "n(x) :- a(x) || b(x)."}},
  };
  for (const auto& [hint, texts] : habits) {
    for (const std::string& text : texts) {
      CAPTURE(text, rendered(text));
      CHECK(rendered(text).find("note: " + hint) != std::string::npos);
    }
  }
  for (const std::string text : {"n(x) :- a(x) order(x).", "n(x) :- nothing b(x).", "n(x) :- a(x), x = = 1."})
    CHECK(rendered(text).find("note: ") == std::string::npos);
  CHECK(errors(".decl not, or(is: number) not(is) :- or(is), is<-1, is % 2 = 1--1.").empty());
}

TEST_CASE("line markers lead back to the original file") {
  CHECK(rendered(".decl q()\n# 40 \"lib.dl\" 1\n\n  r().", {.preprocess = false}).starts_with("lib.dl:41:3: error"));
  CHECK(rendered("#line 7 \"lib.dl\"\n.decl r(x:\n#line 20\nT)").starts_with("lib.dl:20:1: error"));
}

TEST_CASE("output stays short for a program that is wrong throughout") {
  CHECK(errors(repeat("s(1). ", 5000) + kDeclarations).size() == 100);
  CHECK(rendered(repeat("n(1). ", 5000) + "s(1). " + repeat("n(1). ", 5000) + kDeclarations).size() < 500);
}

TEST_CASE("a file that cannot be read is a diagnostic") {
  CHECK(render(compile_file("no/such.dl").diagnostics.at(0)) ==
        "no/such.dl: error: cannot read the program: No such file or directory\n");
  CHECK(render(compile_file(".").diagnostics.at(0)) == ".: error: cannot read the program: Is a directory\n");
}

}  // namespace
}  // namespace warplog::frontend
