// A plan recovers from an estimate that no sample could have got right.

#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>

#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Every row of `a` has the one key that `b` has many rows for, and hardly any has a key of `c`, whose runs are longer.
std::map<std::string, std::vector<Value>> misleading_facts() {
  constexpr Value kRows = 4000;
  std::map<std::string, std::vector<Value>> facts{{"b", chain(200'000)}, {"c", {1, 1}}};
  for (Value row = 0; row < kRows; ++row) facts["a"].insert(facts["a"].end(), {row, 0});
  for (Value row = 0; row < 200; ++row) facts["b"].insert(facts["b"].end(), {0, -row});
  for (Value row = 0; row < 50 * kRows; ++row) facts["c"].insert(facts["c"].end(), {kRows + row / 10, row});
  return facts;
}

TEST_CASE("counted bindings correct a join order") {
  const std::string program = R"(.decl a, b, c(x: number, y: number) .decl r(x: number, u: number, v: number)
    r(x, u, v) :- a(x, k), b(k, u), c(x, v).)";
  const auto plan_with = [&](double work_worth_counting) {
    return plan_of(program, misleading_facts(), {.work_worth_counting = work_worth_counting});
  };
  const std::string guessed = plan_with(std::numeric_limits<double>::infinity());
  CHECK(guessed.find(" b(k, u)") < guessed.find(" c(x, v)"));
  const std::string corrected = plan_with(256);
  CHECK(corrected.find(" c(x, v)") < corrected.find(" b(k, u)"));
  CHECK_THAT(corrected, ContainsSubstring("relation r: 201 rows"));
}

}  // namespace
}  // namespace warplog::test
