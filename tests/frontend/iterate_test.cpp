// Which components `.iterate` marks, and what it refuses in them.
#include <catch2/catch_test_macros.hpp>
#include <string>
#include <utility>

#include "frontend/compile.hpp"
#include "tests/frontend/drafting.hpp"

namespace warplog::frontend {
namespace {

constexpr const char* kGame = R"(
  .decl move(x: number, y: number) .decl wins, loses, shown(x: number)
  wins(x) :- move(x, y), loses(y).
  loses(x) :- move(_, x), !wins(x).
  shown(x) :- wins(x).
)";

Strings iterating(const Program& program) {
  Strings names;
  for (const Relation& relation : program.relations)
    if (relation.iterates) names.push_back(relation.name);
  return names;
}

/// The relations that iterate, or else the errors.
Strings outcome(const std::string& text) {
  const Compilation compilation = compile_text(text, "p.dl");
  if (compilation.program) return iterating(*compilation.program);
  Strings errors;
  for (const Diagnostic& diagnostic : compilation.diagnostics)
    if (diagnostic.severity == Severity::Error) errors.push_back(diagnostic.message);
  return errors;
}

TEST_CASE("'.iterate' marks a whole component, if that negates or aggregates over itself") {
  const std::string game = kGame;
  CHECK(outcome(game + ".iterate wins") == Strings{"wins", "loses"});
  CHECK(outcome(".iterate shown, loses, move" + game) == Strings{"wins", "loses"});
  CHECK(outcome(game + ".iterate shown") == Strings{"'loses' depends on its own negation: loses -> !wins -> loses"});
  CHECK(outcome(".decl e, p(x: number) .iterate p p(x + 1) :- p(x), !e(x), x < count : e(_).").empty());
  CHECK(outcome(".comp Game {.iterate wins" + game + "} .init g = Game") == Strings{"g.wins", "g.loses"});
  CHECK(outcome(R"(.iterate cost
    price("nut", 0.5). uses("wheel", "nut", 4.0).
    cost(p, c) :- price(p, c).
    cost(p, c) :- uses(p, _, _), c = sum n * k : { uses(p, s, n), cost(s, k) }.)") == Strings{"cost"});
}

TEST_CASE("'iterate' is still a name") {
  CHECK(outcome(R"(.comp C { .decl iterate(iterate: number) iterate(1). } .init c = C
    .decl iterate(x: number) .output c.iterate
    iterate(2) .iterate (3).
    iterate(iterate) :- c.iterate(iterate).)")
            .empty());
}

TEST_CASE("a component that iterates has no state but its rows") {
  const std::string rule = " .iterate p p(1, 2) :- !p(2, 2). ";
  const std::string plain = ".decl p(x: number, y: number)";
  const std::pair<std::string, std::string> refusals[] = {
      {plain + " eqrel" + rule, "be an 'eqrel'"},
      {plain + " choice-domain x" + rule, "have a 'choice-domain'"},
      {plain + rule + ".limitsize p(n=3)", "have a '.limitsize'"},
      {plain + rule + "p(x, y) <= p(x, z) :- y < z.", "have a '<=' rule"},
      {plain + rule + "p(autoinc(), 1) :- p(1, 1).", "have 'autoinc' in a rule"},
      {plain + rule + "p(recursive_iteration_cnt(), 1) :- p(1, 1).", "have 'recursive_iteration_cnt' in a rule"},
      {plain + rule + ".decl d = debug_delta(p)", "have a 'debug_delta'"},
      {".decl q(x: number) .decl p(x: number) inline .iterate q q(1) :- !p(1). p(x) :- q(x).", "be 'inline'"},
      {".type L <: number .functor lub(a: L, b: L): L stateful .decl p(x: number, y: L<>)\n"
       ".lattice L<> { Bottom -> 0, Lub -> @lub(_, _), Glb -> @lub(_, _) } .iterate p p(1, 2) :- !p(2, _).",
       "have a column of a lattice"},
  };
  for (const auto& [text, what] : refusals) CHECK(outcome(text) == Strings{"'p' iterates, so it cannot " + what});
  std::string columns = "c0: number";
  std::string zeros = "0";
  for (int column = 1; column < 64; ++column) {
    columns += ", c" + std::to_string(column) + ": number";
    zeros += ", 0";
  }
  CHECK(outcome(".decl p(" + columns + ") .iterate p p(" + zeros + ") :- !p(" + zeros + ").") ==
        Strings{"'p' iterates, so it cannot have more than 63 columns"});
  CHECK(outcome(plain + " eqrel .iterate p p(x, 1) :- p(x, 2).").empty());
  CHECK(outcome(plain + " .iterate p, p(n=3)").front() == "'.iterate' takes no parameters");
}

TEST_CASE("a draft keeps '.iterate', and follows its rules") {
  Drafting drafting(".decl e, p(x: number)");
  drafting.add(".iterate p");
  CHECK(iterating(drafting.program()).empty());
  drafting.add("p(x) :- e(x), !p(x + 1).");
  drafting.add("e(1).");
  CHECK(iterating(drafting.program()) == Strings{"p"});
  drafting.restart(drafting.draft().source());
  CHECK(iterating(drafting.program()) == Strings{"p"});
  drafting.retract("p(x) :- e(x), !p(x + 1).");
  CHECK(iterating(drafting.program()).empty());
}

}  // namespace
}  // namespace warplog::frontend
