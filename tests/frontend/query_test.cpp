// The queries that a draft compiles.
#include "tests/frontend/drafting.hpp"

namespace warplog::frontend {
namespace {

constexpr const char* kProgram = R"(.type Node <: symbol  .type Pair = [node: Node, weight: float]
.decl edge(a: Node, b: Node)  .decl pair(p: Pair)  .decl n(x: number)
.decl below(x: number, limit: number) inline  below(x, limit) :- x < limit.
.decl tiny(x: number) inline  tiny(x) :- below(x, 2).
.decl stored(x: number) inline  stored(x) :- n(x), n(_y).
.functor keep(x: number): number stateful
)";

std::string describe(const std::vector<Column>& columns, const Program& program) {
  std::string text;
  for (const Column& column : columns) {
    text += (text.empty() ? "" : ", ") + column.name + ": ";
    text += column.type ? program.types[*column.type].name : std::string(spelling(column.kind));
  }
  return text;
}

/// The columns, the parameters, then the rules.
Strings compiled(const std::string& body, const Strings& parameters = {}) {
  const Drafting drafting(kProgram);
  CompiledQuery query = drafting.draft().query({body, "q"}, parameters);
  REQUIRE(messages(query.diagnostics) == Strings{});

  Program program = drafting.tables().fill(drafting.program());
  const auto answers = static_cast<RelationId>(program.relations.size());
  program.relations.push_back({.name = "out", .columns = query.columns});
  program.relations.push_back({.name = "in", .columns = query.parameters});
  Strings texts{describe(query.columns, program), describe(query.parameters, program)};
  for (Rule& rule : query.rules) {
    CHECK(std::exchange(rule.head.relation, answers) == CompiledQuery::kAnswers);
    if (!parameters.empty()) {
      CHECK(std::exchange(rule.body.atoms.at(0).relation, answers + 1) == CompiledQuery::kArguments);
    }
    texts.push_back(to_string(program, rule));
  }
  return texts;
}

Strings refusal(const std::string& body, const Strings& parameters = {}) {
  const Drafting drafting(kProgram);
  const CompiledQuery query = drafting.draft().query({body, "q"}, parameters);
  CHECK(query.rules.empty());
  for (const Diagnostic& diagnostic : query.diagnostics) {
    CHECK(diagnostic.source_line == body);
    CHECK(render(diagnostic).find('#') == std::string::npos);
  }
  return messages(query.diagnostics);
}

TEST_CASE("a parameter is a float where a function takes one, and a number where any type would do") {
  CHECK(compiled("y = sqrt(log)", {"log"}).at(1) == "log: float");
  CHECK(compiled("y = sqrt(k), n(k)", {"k"}).at(1) == "k: number");
  CHECK(compiled("y = mean x : { x = k }", {"k"}).at(1) == "k: float");
  CHECK(compiled("y = min x : { x = k }", {"k"}).at(1) == "k: number");
}

TEST_CASE("a new relation of integers stays one under a mean") {
  Drafting drafting(kProgram);
  drafting.add("average(m) :- m = mean x : copy(x). copy(x) :- n(x).");
  CHECK(drafting.relation("copy").columns.at(0).kind == Kind::Number);
  CHECK(drafting.relation("average").columns.at(0).kind == Kind::Float);
}

TEST_CASE("a query's columns are its named variables outside aggregates") {
  CHECK(compiled("?- edge(y, x), !edge(x, _), edge(_z, \"a\").") ==
        Strings{"y: symbol, x: symbol", "", R"(out(y, x) :- edge(y, x), edge(_z, "a"), !edge(x, _).)"});
  CHECK(compiled("edge(x, _); edge(_, x)") ==
        Strings{"x: symbol", "", "out(x) :- edge(x, _).", "out(x) :- edge(_, x)."});
  CHECK(compiled("pair(p), p = [who, w], c = count : edge(who, to)")[0] == "p: Pair, who: symbol, w: float, c: number");
  CHECK(compiled("n(1)") == Strings{"", "", "out() :- n(1)."});
  CHECK(compiled("true") == Strings{"", "", "out() :- 0 = 0."});
  CHECK(compiled("false") == Strings{"", ""});
}

TEST_CASE("a query's parameters are bound, and typed by their uses") {
  CHECK(compiled("edge(x, _), !edge(x, to)", {"to"}) ==
        Strings{"x: symbol", "to: symbol", "out(x) :- in(to), edge(x, _), !edge(x, to)."});
  CHECK(compiled("pair([_, w]), w > low + 1, !pair(p)", {"p", "low"})[1] == "p: Pair, low: float");
  CHECK(compiled("c = count : { n(x), x > low }", {"low"})[1] == "low: number");
}

TEST_CASE("a query unfolds only what cannot be stored") {
  CHECK(compiled("n(x), tiny(x)") == Strings{"x: number", "", "out(x) :- n(x), x < 2.", "out(x) :- n(x), tiny(x)."});
  CHECK(compiled("!stored(_), c = count : stored(_)")[0] == "c: number");
}

TEST_CASE("a query's errors lie in its own text") {
  CHECK(refusal("egde(x, y)") == Strings{"q:1:1: relation 'egde' is not declared"});
  CHECK(refusal("columns(x)") == Strings{"q:1:1: relation 'columns' is not declared"});
  CHECK(refusal("!n(x)") == Strings{"q:1:4: variable 'x' is not bound"});
  CHECK(refusal("n(x); edge(x, _)") == Strings{"q:1:3: 'x' has type Node, but 'x' elsewhere has type number"});
  CHECK(refusal("n(p), edge(p, _)", {"p"}) ==
        Strings{"q:1:12: 'p' has type number, but column 'a' of 'edge' has type Node"});
  CHECK(refusal("n(x)", {"y"}) == Strings{"q:1:1: parameter 'y' does not occur in the query"});
  CHECK(refusal("n(x)", {"x", "x"}) == Strings{"q:1:1: parameter 'x' is given twice"});
  CHECK(refusal("x = [1, 2, 3]") == Strings{"q:1:1: nothing says which type of record 'x' is"});
}

TEST_CASE("a query is one body and no more") {
  CHECK(refusal("n(x). n(1).") == Strings{"q:1:7: expected the end of the query, found 'n'"});
  CHECK(refusal("n(x) .output n") == Strings{"q:1:6: expected ',', ';' or '.', found '.output'"});
  CHECK(refusal("n(x),") == Strings{"q:1:6: expected an atom or a comparison, but the query ends"});
  CHECK(refusal("") == Strings{"q:1:1: expected an atom or a comparison, but the query ends"});
}

}  // namespace
}  // namespace warplog::frontend
