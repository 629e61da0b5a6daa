// What the naive evaluator and the generator make of `.iterate`.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <string>

#include "frontend/compile.hpp"
#include "tests/oracle/generator.hpp"
#include "tests/oracle/naive.hpp"
#include "tests/oracle/printer.hpp"

namespace warplog::oracle {
namespace {

using Status = Outcome::Status;

constexpr std::uint64_t kBudget = 500'000;

Row row(std::int64_t number) { return {number}; }
Atom atom(std::size_t relation, std::int64_t number) { return {relation, {Value(number)}}; }

/// Of two relations of numbers that iterate.
Outcome outcome_of(Stratum rules, std::vector<Row> facts_of_first = {}) {
  const Relation first{.name = "p", .columns = {Type::Number}, .facts = std::move(facts_of_first), .iterates = true};
  const Relation second{.name = "q", .columns = {Type::Number}, .iterates = true};
  return evaluate_program({.relations = {first, second}, .strata = {std::move(rules)}}, kBudget);
}

TEST_CASE("a round keeps no row that it does not derive, and the first sees no facts", "[oracle]") {
  const Rule unless_one{{atom(0, 2)}, {Negation{atom(0, 1)}}};
  const Outcome passing = outcome_of({unless_one}, {row(1)});
  CHECK(passing.status == Status::Converged);
  CHECK(passing.rows == Solution{{row(1)}, {}});
  CHECK(outcome_of({unless_one, {{atom(0, 2)}, {atom(0, 2)}}}, {row(1)}).rows == Solution{{row(1), row(2)}, {}});
}

TEST_CASE("a component starts when those that it reads have converged", "[oracle]") {
  const Stratum rules{
      {{atom(0, 1)}, {Negation{atom(1, 1)}}}, {{atom(0, 1)}, {atom(0, 1)}}, {{atom(1, 1)}, {Negation{atom(1, 2)}}}};
  CHECK(outcome_of(rules).rows == Solution{{}, {row(1)}});
}

TEST_CASE("an earlier state that returns gives the rows that flip", "[oracle]") {
  const Outcome outcome = outcome_of({{{atom(0, 1)}, {Negation{atom(1, 1)}}}, {{atom(1, 1)}, {atom(0, 1)}}}, {row(7)});
  CHECK(outcome.status == Status::Oscillates);
  CHECK(outcome.rows == Solution{{row(1)}, {row(1)}});
}

TEST_CASE("random iterations are accepted, and most converge", "[oracle]") {
  constexpr int kPrograms = 100;
  std::map<Status, int> counts;
  int iterating = 0;
  for (std::uint64_t seed = 1; seed <= kPrograms; ++seed) {
    const Program program = generate_program(seed, {.iteration = true});
    ++counts[evaluate_program(program, kBudget).status];
    const std::string source = print_program(program, seed);
    const frontend::Compilation compilation = frontend::compile_text(source, "random.dl");
    for (const frontend::Diagnostic& diagnostic : compilation.diagnostics) {
      // The generator does not keep to the rule that no two aggregates depend on each other.
      if (diagnostic.severity == frontend::Severity::Error && !diagnostic.message.ends_with("depend on each other"))
        FAIL(render(diagnostic) << source);
    }
    if (compilation.program && std::ranges::any_of(compilation.program->relations, &frontend::Relation::iterates))
      ++iterating;
  }
  CHECK(iterating >= kPrograms * 9 / 10);
  CHECK(counts[Status::Converged] >= kPrograms / 2);
  CHECK(counts[Status::Oscillates] >= kPrograms / 20);
}

}  // namespace
}  // namespace warplog::oracle
