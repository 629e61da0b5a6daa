// Adding to a draft, and retracting from it.
#include "tests/frontend/drafting.hpp"

namespace warplog::frontend {
namespace {

using Values = std::vector<Value>;

constexpr const char* kGraph = R"(.type Node <: symbol  .type Pair = [node: Node, weight: float]
.type Shape = Dot {} | Line {length: unsigned}  .functor twice(x: float): float
.decl edge, path(a: Node, b: Node)  .decl pair(p: Pair)  .decl shape(s: Shape)  .decl n(x: number)
edge("a", "b"). pair(["c", 1]).
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z), z != "d".
)";

Strings refusal(const Revision& revision) {
  CHECK_FALSE(revision.draft.has_value());
  CHECK_FALSE(revision.compilation.program.has_value());
  return messages(revision.compilation.diagnostics);
}

TEST_CASE("a draft's first text compiles as it does alone") {
  const Drafting graph(kGraph);
  CHECK(graph.program().symbols.empty());
  CHECK(graph.program().records.empty());
  CHECK(graph.compilation().diagnostics.empty());
  CHECK(to_string(graph.tables().fill(graph.program())) == to_string(compile_text(kGraph, "p.dl").program.value()));
}

TEST_CASE("a revision has the facts of its own text, and the rules of all") {
  Drafting graph(kGraph);
  const std::vector<Rule> rules = graph.program().rules;
  graph.add(R"(edge("e", "a"). shape($Line(3)).)");
  CHECK(graph.relation("edge").facts == Values{4, 0});
  CHECK(graph.relation("shape").fact_count == 1);
  CHECK(graph.relation("pair").fact_count == 0);
  CHECK(graph.program().rules == rules);

  graph.add(R"(path(x, "f") :- edge(x, "d"). n(7). n(8) :- true.)");
  CHECK(graph.relation("n").facts == Values{7});
  CHECK(graph.relation("shape").fact_count == 0);
  CHECK(std::ranges::equal(rules, std::span(graph.program().rules).first(2)));
  CHECK(graph.flat_rules()[2] == R"(path(x, "f") :- edge(x, "d").)");
  CHECK(graph.flat_rules()[3] == "n(8) :- 0 = 0.");
  CHECK(graph.tables().symbols() == Strings{"a", "b", "c", "d", "e", "f"});
}

TEST_CASE("later texts append to the relations, types, directives and pragmas") {
  Drafting old_style(".pragma \"legacy\" .type B = [x: number] .decl z(x: B) output");
  old_style.add(".type A = [x: symbol] .decl a(x: A) .output a");
  const Program& program = old_style.program();
  CHECK((program.relations[0].name == "z" && program.relations[1].name == "a"));
  CHECK((program.types[0].name == "B" && program.types[1].name == "A"));
  REQUIRE(program.directives.size() == 2);
  CHECK((program.directives[0].relation == 0 && program.directives[1].relation == 1));
  CHECK(old_style.compilation().diagnostics.empty());
  old_style.add("z(nil).");
  CHECK(old_style.compilation().pragmas.contains("legacy"));
}

TEST_CASE("a later text can instantiate an earlier component") {
  Drafting parts(R"(.comp C { .decl r(x: symbol) r("in"). r(x) :- r(x), x != "out". } .init a = C)");
  parts.add(R"(first("new"). .init b = C)");
  CHECK(parts.relation("a.r").fact_count == 0);
  CHECK(parts.relation("b.r").facts == Values{0});
  CHECK(parts.flat_rules() == Strings{R"(a.r(x) :- a.r(x), x != "out".)", R"(b.r(x) :- b.r(x), x != "out".)"});
  CHECK(refusal(parts.draft().add({".init a = C", "new"})) ==
        Strings{"new:1:7: 'a' is already the name of an instance"});
}

TEST_CASE("undeclared heads and facts get declarations") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(r(1, "a", 2.5, 1u). r(2, "b", 3, 2).)", "r(x1: number, x2: symbol, x3: float, x4: unsigned)"},
      {"r(from, to) :- edge(from, to). r(x, z) :- r(x, y), r(y, z).", "r(from: Node, to: Node)"},
      {"r(x) :- s(x). s(x) :- edge(x, _).", "r(x: Node)"},
      {"r(x, x) :- n(x).", "r(x1: number, x2: number)"},
      {"r(p, who, w * 2) :- pair(p), p = [who, w].", "r(p: Pair, who: Node, x3: float)"},
      {"r(s, l) :- shape(s), s = $Line(l).", "r(s: Shape, l: unsigned)"},
      {"r($Dot(), [x, 1]) :- edge(x, _).", "r(x1: Shape, x2: Pair)"},
      {".type Span = [from: number, to: number]  r([x, 1]) :- n(x).", "r(x1: Span)"},
      {"r(c, m) :- c = count : edge(_, _), m = max w : pair([_, w]).", "r(c: number, m: float)"},
      {"r(@twice(1), cat(x, y), strlen(x)) :- edge(x, y).", "r(x1: float, x2: symbol, x3: number)"},
      {"r(0). r(x + 0.5) :- r(x), x < 3.", "r(x1: float)"},
      {"r(x) :- edge(x, _). r(x) :- s(x). s(cat(x, x)) :- edge(x, _).", "r(x: symbol)"},
      {".input r  n(y) :- r(_, y).", "r(x1: symbol, y: number)"},
  };
  for (const auto& [text, declaration] : cases) {
    Drafting graph(kGraph);
    graph.add(text);
    const std::string source = graph.draft().source();
    CAPTURE(text, source);
    CHECK(source.find(".decl " + declaration + '\n') != std::string::npos);
  }
}

TEST_CASE("an inferred declaration stays as it is") {
  Drafting inferred("r(1).");
  inferred.add("s(x) :- r(x).");
  CHECK(refusal(inferred.draft().add({"s(1.5).", "new"})) == Strings{"new:1:3: '1.5' is not of type number"});
}

TEST_CASE("a rejected text changes nothing, and its errors count from its first line") {
  const Drafting graph(kGraph);
  const Revision misspelt = graph.draft().add({"\nr(x) :- egde(x, \"unseen\").", "in", 10});
  CHECK(refusal(misspelt) == Strings{"in:11:9: relation 'egde' is not declared"});
  CHECK(misspelt.compilation.diagnostics[0].notes == Strings{"did you mean 'edge'?"});
  CHECK(refusal(graph.draft().add({"#define N \"x\"\nn(N).", "in", 10})) ==
        Strings{"in:11:3: '\"x\"' is not of type number"});
  CHECK(refusal(graph.draft().add({"r([1, 2, 3]).", "in"})) ==
        Strings{"in:1:1: nothing says which type of record column 1 of 'r' is"});
  CHECK(graph.tables().symbols().size() == 4);
}

TEST_CASE("only the new text gets warnings") {
  Drafting careless(".decl e(x: number, y: number) .decl r, unused(x: number) .output r  r(x) :- e(x, y).");
  CHECK(careless.compilation().diagnostics.size() == 1);
  careless.add("r(x) :- e(z, x).");
  CHECK(messages(careless.compilation().diagnostics) ==
        Strings{"new:1:11: variable 'z' occurs only once [var-appears-once]"});
}

TEST_CASE("a draft stores what it can of an inline relation") {
  Drafting inlined(R"(.decl n, r(x: number) .decl small, stored(x: number) inline
    small(x) :- x < 3.  small(x) :- n(x), x = 9.  stored(x) :- n(x).
    r(x) :- stored(x), small(x).)");
  CHECK(inlined.relation("small").is_inlined);
  CHECK_FALSE(inlined.relation("stored").is_inlined);
  CHECK(inlined.flat_rules() == Strings{"r(x) :- stored(x), x < 3.", "r(x) :- stored(x), small(x).",
                                        "small(x) :- n(x), x = 9.", "stored(x) :- n(x)."});
  const std::vector<Rule> before = inlined.program().rules;
  inlined.add("small(5). small(x) :- stored(x), x > 100.");
  CHECK(inlined.relation("small").facts == Values{5});
  for (const Rule& rule : before) CHECK(std::ranges::count(inlined.program().rules, rule) == 1);
}

TEST_CASE("retracting removes every equal rule, and gives back the facts") {
  Drafting graph(kGraph);
  graph.add("path(a, b) :- edge(a, b).");
  graph.retract(R"(path(p,q):-/* any */edge(p,q). edge("b", "a"). pair(["c", 1]).)");
  CHECK(graph.flat_rules() == Strings{R"(path(x, z) :- path(x, y), edge(y, z), z != "d".)"});
  CHECK(graph.relation("edge").facts == Values{1, 0});
  CHECK(graph.relation("pair").facts == Values{1});

  const auto refused = [&](std::string text) { return refusal(graph.draft().retract({std::move(text), "new"})); };
  CHECK(refused("path(x, y) :- edge(x, y).") == Strings{"new:1:1: the program has no such rule"});
  CHECK(refused(".output path") == Strings{"new:1:9: only facts and rules can be retracted"});
  CHECK(refused("edge(x, _).") == Strings{"new:1:1: a fact to retract can hold only constants"});
  CHECK(refused("other(1).") == Strings{"new:1:1: relation 'other' is not declared"});
}

TEST_CASE("rules are listed and found by their text") {
  Drafting graph(kGraph);
  const std::vector<WrittenRule> rules = graph.draft().rules();
  REQUIRE(rules.size() == 2);
  CHECK(rules[1].text == R"(path(x, z) :- path(x, y), edge(y, z), z != "d".)");
  CHECK(rules[1].position == graph.program().rules[1].position);
  CHECK(graph.draft().find_rule({"path(b,a):-edge(b,a).", "in"}) == std::vector{Position{"p.dl", 5, 1}});
  CHECK(graph.draft().find_rule({"path(b,a):-edge(a,b).", "in"}).empty());
  CHECK(graph.draft().find_rule({"path(b,a):-", "in"}).empty());
}

}  // namespace
}  // namespace warplog::frontend
