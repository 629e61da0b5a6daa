#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <string>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* kDistances = R"(.decl edge(x: number, y: number) .decl distance(x: number, n: number)
  .iterate distance
  distance(0, 0).
  distance(y, n) :- edge(_, y), y != 0, n = min d + 1 : { edge(x, y), distance(x, d) }.
)";

void check_roll_up(Device device) {
  Database database(R"(.decl price(part: symbol, cost: number) .decl uses(part: symbol, sub: symbol, n: number)
    .decl cost(part: symbol, cost: number) .iterate cost
    cost(p, c) :- price(p, c).
    cost(p, c) :- uses(p, _, _), c = sum n * k : { uses(p, s, n), cost(s, k) }.)",
                    {.device = device});
  database.insert("price", {{"spoke", 1}, {"rim", 20}, {"frame", 100}});
  database.insert("uses", {{"wheel", "spoke", 36}, {"wheel", "rim", 1}, {"bike", "wheel", 2}, {"bike", "frame", 1}});
  converge(database);
  CHECK(rows_of(database.query(R"(cost("bike", c))")) == Table{{212}});
  CHECK(database["cost"].size() == 5);
  CHECK(database.why(R"(cost("bike", 212))").steps.front().reason == Proof::Reason::Rule);

  database.remove("price", {{"rim", 20}});
  database.insert("price", {{"rim", 30}});
  converge(database);
  CHECK(rows_of(database["cost"].added()) == Table{{"bike", 232}, {"rim", 30}, {"wheel", 66}});
}

TEST_CASE("a total is rolled up a tree", "[iterate]") { check_roll_up(Device::Cpu); }
TEST_CASE("a total is rolled up a tree on the GPU", "[iterate][gpu]") { check_roll_up(gpu()); }

void check_thin_rounds(Device device) {
  constexpr int kLength = 3000;
  Database database(kDistances, {.device = device});
  database.insert("edge", chain(kLength));
  const Receipt receipt = database.run({.profile = true});
  CHECK(database["distance"].contains({kLength, kLength}));
  CHECK(receipt.strata.back().rounds == kLength + 2);
  CHECK(receipt.launches < 100);
  std::uint64_t work = 0;
  for (const auto& rule : receipt.profile.value().rules) work += rule.work;
  CHECK(work < 200 * kLength);
}

TEST_CASE("a round costs what changed, and needs no launch", "[iterate]") { check_thin_rounds(Device::Cpu); }
TEST_CASE("a round costs what changed on the GPU", "[iterate][gpu]") { check_thin_rounds(gpu()); }

TEST_CASE("the limit on rounds counts those of an iteration", "[iterate]") {
  Database database(kDistances, {.device = Device::Cpu});
  database.insert("edge", chain(50));
  CHECK(database.run({.max_iterations = 51}).status == Status::IterationLimit);
  CHECK(database.run({.max_iterations = 52}).status == Status::Converged);
}

void check_page_rank(Device device) {
  Database database(R"(.decl edge(x: number, y: number) .decl out(x: number, n: number) .decl rank(x: number, r: float)
    .iterate rank
    out(x, n) :- edge(x, _), n = count : edge(x, _).
    rank(y, to_float(to_number(r * 1000000000.0)) / 1000000000.0) :-
      out(y, _), r = 0.15 + 0.85 * sum s / to_float(n) : { edge(x, y), rank(x, s), out(x, n) }.)",
                    {.device = device});
  database.insert("edge", {{0, 1}, {0, 2}, {1, 2}, {2, 0}});
  converge(database);
  double total = 0;
  for (const Row& row : database["rank"].rows()) total += row[1].as<double>();
  CHECK(std::abs(total - 3) < 1e-6);
}

TEST_CASE("sums of floats iterate", "[iterate]") { check_page_rank(Device::Cpu); }
TEST_CASE("sums of floats iterate on the GPU", "[iterate][gpu]") { check_page_rank(gpu()); }

void check_oscillation(Device device) {
  Database database(R"(.decl move(from: symbol, to: symbol) .decl wins(at: symbol) .iterate wins
    wins(x) :- move(x, y), !wins(y).)",
                    {.device = device});
  database.insert("move", {{"a", "b"}, {"b", "c"}, {"c", "d"}});
  converge(database);
  CHECK(rows_of(database["wins"].rows()) == Table{{"a"}, {"c"}});
  database.insert("move", {{"p", "q"}, {"q", "p"}});
  const Receipt receipt = database.run();
  CHECK(to_string(receipt.status) == "oscillates");
  CHECK_THAT(receipt.message, ContainsSubstring(R"(wins("p") flips)"));
}

TEST_CASE("a state that returns ends the run, and a row that flips is named", "[iterate]") {
  check_oscillation(Device::Cpu);
}
TEST_CASE("a state that returns ends the run on the GPU", "[iterate][gpu]") { check_oscillation(gpu()); }

}  // namespace
}  // namespace warplog::test
