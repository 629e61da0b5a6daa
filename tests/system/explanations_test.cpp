#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

Database converged(const std::string& source, Device device = Device::Cpu) {
  Database database(source, {.device = device});
  converge(database);
  return database;
}

TEST_CASE("a proof shows rules, negations, aggregates and values", "[why]") {
  Database database = converged(R"(.decl edge(x: symbol, y: symbol) .decl hub(x: symbol, n: number)
edge("a", "b"). edge("a", "c").
hub(x, n + 1) :- edge(x, _), !edge(_, x), n = count : { edge(x, _) }, n > 1.)");
  CHECK(to_string(database.why(R"(hub("a", 3))")) ==
        R"(hub("a", 3)  (<source>:3: hub(x, n + 1) :- edge(x, _), !edge(_, x), n = count : { edge(x, _) }, n > 1.)
├─ edge("a", "b")  (given)
├─ !edge(_, "a")  (no such row)
├─ 2 = count : { edge("a", _) }
├─ 2 > 1
└─ 3 = 2 + 1
)");
  CHECK_THROWS_AS(database.why(R"(hub("b", 3))"), QueryError);
  CHECK_THROWS_AS(database.why("hub(x, 3)"), ProgramError);
}

void check_long_proof(Device device) {
  // More rows than one step of the search reads, and more rounds than the journal holds.
  Database database = closure_of_chain(4200, device);
  const Proof cut = database.why("path(0, 4200)", {.depth = 2});
  CHECK(cut.steps.size() == 5);
  CHECK(cut.steps[3].reason == Proof::Reason::Cut);
  database.insert("edge", {{4200, 4190}});
  converge(database);
  CHECK(database.why("path(4195, 4195)", {.depth = 100}).steps.size() == 22);
}

TEST_CASE("a deep proof is cut, and a cycle is left", "[why]") { check_long_proof(Device::Cpu); }
TEST_CASE("a deep proof is cut on the GPU, and a cycle is left", "[why][gpu]") { check_long_proof(gpu()); }

TEST_CASE("a proof needs only one of very many derivations", "[why]") {
  Database database =
      converged(".decl n(x: number) .decl any() n(x) :- x = range(0, 100000). any() :- n(x), n(y), n(z).");
  CHECK(database.why("any()").steps.front().premises.size() == 3);
}

TEST_CASE("a proof may rest on a row that was subsumed later, a counter or a choice", "[why]") {
  Database database = converged(R"(.decl top(x: number) btree_delete
    top(0). top(x + 1) :- top(x), x < 3.  top(x) <= top(y) :- x < y.
    .decl named(x: number, id: number) named(x, autoinc()) :- top(x).
    .decl edge, tree(x: number, y: number) .decl parent(x: number, y: number) choice-domain y
    edge(1, 2). edge(1, 3). edge(2, 4). edge(3, 4). edge(4, 1).
    parent(0, 1). parent(x, y) :- parent(_, x), edge(x, y).)");
  CHECK_THAT(to_string(database.why("named(3, 0)")), ContainsSubstring("top(0)  (given)"));
  CHECK_THAT(to_string(database.why("parent(2, 4)")), ContainsSubstring("parent(0, 1)  (given)"));
  CHECK_THAT(to_string(database.why_not("top(2)")), ContainsSubstring("fails:"));
  CHECK_THAT(to_string(database.why_not("parent(3, 4)")), ContainsSubstring("a choice"));
}

TEST_CASE("a proof of a rule with more variables than a relation has columns", "[why]") {
  std::string source = std::string(kClosure) + ".decl far(x: number) edge(0, 0). far(x0) :- edge(x0, x1)";
  for (int link = 1; link < 70; ++link)
    source += ", edge(x" + std::to_string(link) + ", x" + std::to_string(link + 1) + ")";
  CHECK(converged(source + ".").why("far(0)").steps.front().premises.size() == 70);
}

TEST_CASE("rules that were added one by one are told apart", "[why]") {
  Database database = closure_of_chain(1, Device::Cpu);
  database.add("end(x) :- edge(x, _).");
  database.add("end(y) :- edge(_, y).");
  converge(database);
  CHECK(database.why("end(0)").steps.front().rule.text == "end(x) :- edge(x, _).");
  CHECK(database.why("end(1)").steps.front().rule.file == "<added 2>");
}

TEST_CASE("why not tells how far each rule gets", "[why]") {
  Database database = closure_of_chain(2, Device::Cpu);
  database.add("path(9, y) :- edge(_, y), 6 / y = 2.", {"more.dl", 7});
  converge(database);
  CHECK(to_string(database.why_not("path(1, 0)")) == R"(path(1, 0) is not given, and
<source>:3: path(x, y) :- edge(x, y).
└─ fails: edge(1, 0)
<source>:4: path(x, z) :- path(x, y), edge(y, z).
├─ holds: path(1, 2)
└─ fails: edge(2, 0)
more.dl:7: path(9, y) :- edge(_, y), 6 / y = 2.
└─ fails: the head path(9, y)
)");
  CHECK(database.why_not("path(0, 2)").holds);
}

TEST_CASE("why not shows conditions as they were written, and what an aggregate gives", "[why]") {
  Database database = converged(R"(.decl s(x: symbol) .decl r(x: symbol, n: number)
s("abc"). r(x, n) :- s(x), !contains("z", x), match("a.*", x), n = count : { s(_) }.
.decl least(x: number) btree_delete least(5). least(3). least(x) <= least(y) :- y < x.)");
  CHECK_THAT(to_string(database.why_not(R"(r("abc", 2))")), Catch::Matchers::EndsWith(R"(.
├─ holds: !contains("z", "abc")
├─ holds: match("a.*", "abc")
└─ fails: 2 = count : { s(_) }, which is 1
)"));
  CHECK(to_string(database.why_not("least(5)")) == "least(5) is given, but subsumption or a choice keeps it out\n");
}

TEST_CASE("why not stops at an aggregate that has no value", "[why]") {
  Database database = converged(R"(.decl a(x: number) .decl b(x: number, z: number) .decl r(x: number, n: number)
a(1). r(x, to_number(n)) :- a(x), n = max 0.0 - to_float(z) : { b(x, z) }.)");
  CHECK_THAT(to_string(database.why_not("r(1, 0)")), ContainsSubstring("└─ fails: _3 = max _2 : { b(1, z), "));
}

TEST_CASE("a shared fact does not take a printed proof past its depth", "[why]") {
  Database database =
      converged(".decl a(x: number) .decl top() a(0). a(x + 1) :- a(x), x < 6. top() :- a(6), a(4), a(2).");
  const std::string tree = to_string(database.why("top()", {.depth = 3}));
  CHECK_THAT(tree,
             ContainsSubstring("\n│  │  ├─ a(4)  (shown below)\n") && ContainsSubstring("\n├─ a(4)  (<source>:1"));
  CHECK_THAT(tree, !ContainsSubstring("│  │  │  ├"));
}

TEST_CASE("a rule has a plan, whether or not the program has it", "[why]") {
  Database database = closure_of_chain(9, Device::Cpu);
  CHECK_THAT(database.plan("path(a,c):-path(a,b),edge(b,c)"), ContainsSubstring("scan delta path(x, y)"));
  CHECK_THAT(database.plan("two(x, z) :- edge(x, y), edge(y, z)."), ContainsSubstring("emit two(x, z)"));
  CHECK_THROWS_AS(database.plan("loop(x) :- loop(x), edge(x, _)."), ProgramError);
  CHECK(database.relations().size() == 2);
  CHECK(database.rules().size() == 2);
}

TEST_CASE("a saved database runs to the same result", "[save]") {
  Database database(R"(.type P = [a: symbol, b: float]  .decl text(s: symbol) .decl pair(p: P)
    .decl small(x: number) inline  small(x) :- x < 3.  .decl twice(x: number) inline  twice(2 * x) :- x = range(0, 3).)",
                    {.device = Device::Cpu});
  database.insert("text", {{"tab\there"}, {"line\nbreak"}});
  database.add(".decl bytes, marked(s: symbol)");
  database.insert("bytes", {{"caf\xE9"}, {"a\tb"}});
  database.insert("marked", {{"\xEF\xBB\xBFz"}});
  database.add(R"(pair(["a, b]", 0.1]). small(4). kept(x) :- twice(x), small(x). edge(1, 2).)");
  converge(database);
  const ScratchDirectory directory;
  database.save(directory.path() / "new");
  Database loaded = Database::from_file(directory.path() / "new/program.dl", {.device = Device::Cpu});
  loaded.load_inputs(directory.path() / "new");
  converge(loaded);
  for (const char* const name : {"text", "bytes", "marked", "pair", "kept", "edge"})
    CHECK(rows_of(loaded[name].rows()) == rows_of(database[name].rows()));
  CHECK(loaded["kept"].size() == 3);

  for (const char* const file : {"edge.json", "edge.db", "edge.tsv.gz"}) {
    database.export_file("edge", directory.path() / file);
    loaded.remove("edge", {{1, 2}});
    loaded.import_file("edge", directory.path() / file);
    CHECK(loaded["edge"].contains({1, 2}));
  }
  CHECK_THROWS_AS(loaded.import_file("edge", directory.path() / "missing"), InputError);
}

}  // namespace
}  // namespace warplog::test
