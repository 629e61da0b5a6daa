#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>
#include <string>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* kBase = ".decl edge, path(x: number, y: number)\npath(x, y) :- edge(x, y).\n";
constexpr const char* kAsking = ".decl asked, answer(x: number) .output answer\n";
constexpr std::array kRecursions{"path(x, z) :- path(x, y), edge(y, z).\n", "path(x, z) :- edge(x, y), path(y, z).\n",
                                 "path(x, z) :- path(x, y), path(y, z).\n"};
/// From an odd start it never ends.
constexpr const char* kCounting = R"(.decl counts(from: number, to: number) {}
  counts(1, 1). counts(4, 4).
  counts(s, n + 2) :- counts(s, n), n != 10.
  .decl answer(n: number) .output answer
  answer(n) :- counts(4, n).)";

struct Outcome {
  std::string plan;
  std::uint64_t new_rows = 0;
};

Outcome run_batch(const std::string& source, int length, const Table& asked = {}) {
  Database database(source, {.device = Device::Cpu, .outputs_only = true});
  database.insert("edge", chain(length));
  if (!asked.empty()) database.insert("asked", asked);
  const Receipt receipt = database.run({.describe_plans = true, .profile = true});
  REQUIRE(receipt.status == Status::Converged);
  Outcome outcome;
  for (const Receipt::Stratum& stratum : receipt.strata) outcome.plan += stratum.plan;
  for (const Profile::Rule& rule : receipt.profile.value().rules) outcome.new_rows += rule.new_rows;
  return outcome;
}

TEST_CASE("one source or one target of a closure costs one search", "[demand]") {
  const std::string rules =
      std::string(kBase) + GENERATE(from_range(kRecursions)) + kAsking +
      GENERATE("answer(y) :- path(7, y).", "answer(x) :- path(x, 1900).", "answer(y) :- edge(y, _), !path(7, y).",
               "answer(n) :- n = count : path(7, _).", "answer(y) :- x = min v : edge(v, _), path(x, y).",
               "answer(y) :- x = range(6, 8), path(x / 2, y).");
  INFO(rules);
  const Outcome outcome = run_batch(rules, 2000);
  CHECK(outcome.new_rows < 8 * 2000);
  CHECK_THAT(outcome.plan, ContainsSubstring("for 1 value, by"));
}

TEST_CASE("demand for most of a relation is given up", "[demand]") {
  const std::string rules = std::string(kBase) + kRecursions[1] + kAsking + "answer(y) :- asked(x), path(x, y).";
  Table most;
  for (int node = 0; node < 300; ++node) most.push_back({node});
  CHECK_THAT(run_batch(rules, 400, {{3}, {9}}).plan, !ContainsSubstring("all of path"));
  CHECK_THAT(run_batch(rules, 400, most).plan, ContainsSubstring("all of path") && !ContainsSubstring("values, by"));
  const std::string excluded = rules + "\n.pragma \"magic-transform-exclude\" \"path\"";
  CHECK_THAT(run_batch(excluded, 400, {{3}}).plan, !ContainsSubstring("demand"));
}

TEST_CASE("magic forces demand, and no_magic forbids it", "[demand]") {
  const auto status = [](const char* qualifier, const char* pragma) {
    Options options{.device = Device::Cpu, .outputs_only = true};
    options.pragmas.emplace("magic-transform", pragma);
    Database database(fmt::format(kCounting, qualifier), options);
    return database.run({.memory_limit = 1 << 20}).status;
  };
  CHECK(status("magic", "") == Status::Converged);
  CHECK(status("", "*") == Status::Converged);
  CHECK(status("", "counts") == Status::Converged);
  CHECK(status("no_magic", "*") == Status::MemoryLimit);
}

TEST_CASE("a functor meets no value that only the demand has", "[demand]") {
  Database database(R"(.functor check(number): number
    .decl edge, path(x: number, y: number) .demand path
    path(x, y) :- edge(x, y), @check(x) > 0.
    path(x, z) :- edge(x, y), path(y, z).)",
                    {.device = Device::Cpu});
  database.register_functor("check", [](std::span<const Value> arguments) -> Value {
    if (arguments[0] == Value(-1)) throw std::runtime_error("not a node");
    return 1;
  });
  database.insert("edge", chain(500));
  converge(database);
  CHECK(database.query("path(-1, y)").size() == 0);
  CHECK(database.query("path(497, y)").size() == 3);
}

void check_on_demand(Device device) {
  constexpr int kLength = 3000;
  Database database(std::string(kBase) + GENERATE(from_range(kRecursions)) + ".demand path", {.device = device});
  database.insert("edge", chain(kLength));
  CHECK(converge(database).iterations < 10);
  const Query from = database.prepare("path(a, x)", {"a"});
  CHECK(from.run({kLength - 2}).size() == 2);
  CHECK(from.run({5}).size() == kLength - 5);
  CHECK(database["path"].contains({5, 900}));
  CHECK_FALSE(database["path"].contains({900, 5}));

  const Proof proof = database.why("path(10, 14)");
  CHECK(std::ranges::count(proof.steps, Proof::Reason::Given, &Proof::Step::reason) == 4);
  CHECK_FALSE(database.why_not("path(14, 10)").holds);

  database.remove("edge", {{100, 101}});
  converge(database);
  CHECK(from.run({5}).size() == 95);
  CHECK(database["path"].size() == 100 * 101 / 2 + (kLength - 101) * (kLength - 100) / 2);
  database.insert("edge", {{100, -1}});
  converge(database);
  CHECK(from.run({5}).size() == 96);
}

TEST_CASE("a query derives what it needs of a relation on demand, from the present facts", "[demand]") {
  check_on_demand(Device::Cpu);
}
TEST_CASE("a query derives what it needs of a relation on demand, on the GPU", "[demand][gpu]") {
  check_on_demand(gpu());
}

TEST_CASE("a run derives what its rules ask of a relation on demand", "[demand]") {
  Database database(fmt::format(kCounting, "") + "\n.demand counts", {.device = Device::Cpu});
  converge(database);
  CHECK(rows_of(database["answer"].rows()) == Table{{4}, {6}, {8}, {10}});
  CHECK(database.query("counts(4, n), n > 7").size() == 2);
  CHECK(database["counts"].contains({4, 8}));
  CHECK(database["counts"].is_on_demand());
  std::stop_source stop;
  stop.request_stop();
  CHECK_THROWS_WITH(database["counts"].derive(stop.get_token()), ContainsSubstring("cancelled"));
  CHECK(database.why("answer(8)").steps.size() > 3);
  database.insert("counts", {{4, 0}});
  converge(database);
  CHECK(database["answer"].size() == 6);
}

TEST_CASE("a limit on rounds does not change how a query is answered", "[demand]") {
  Database database(std::string(kBase) + kRecursions[2] + ".demand /* a comment */ path", {.device = Device::Cpu});
  database.insert("edge", chain(20'000));
  REQUIRE(database.run({.max_iterations = 1000, .memory_limit = 100 << 20}).status == Status::Converged);
  CHECK(database.query("path(0, y)").size() == 20'000);
}

TEST_CASE("an index that waited for room is finished, also in a turn that does not read it", "[demand]") {
  Database database(R"(.pragma "magic-transform" "*"
    .decl small(n: number)
    small(n) :- n = range(0, 501).
    .decl next(n: number, m: number)
    next(n, n + 1) :- small(n), small(n + 1).
    .decl plus, times(a: number, b: number, c: number)
    plus(a, 0, a), times(a, 0, 0) :- small(a).
    plus(a, b, c) :- next(p, b), plus(a, p, q), next(q, c).
    times(a, b, c) :- next(p, b), times(a, p, q), plus(a, q, c).
    .decl factor, composite(n: number)
    factor(n) :- small(n), n > 1.
    composite(c) :- factor(a), factor(b), times(a, b, c).
    .decl prime(n: number)
    .printsize prime
    prime(n) :- factor(n), !composite(n).)",
                    {.device = Device::Cpu, .threads = 1, .outputs_only = true});
  converge(database);
  const ScratchDirectory outputs;
  std::ostringstream console;
  database.write_outputs(outputs.path(), console);
  CHECK(console.str() == "prime\t95\n");
}

TEST_CASE("demand is not a reserved word", "[demand]") {
  Database database(R"(.comp C { .type demand <: number .decl demand(x: number) demand(1). }
    .init c = C
    .decl demand(demand: c.demand)
    .output c.demand
    demand(2) .demand (3).
    .output c .demand
    demand(x) :- c.demand(y), x = as(y, c.demand).)",
                    {.device = Device::Cpu});
  converge(database);
  CHECK(rows_of(database["demand"].rows()) == Table{{1}, {2}, {3}});
}

TEST_CASE("a closure is made linear, or an equivalence, only where no proof is asked for", "[demand]") {
  const std::string closure = std::string(kBase) + kRecursions[2] + ".printsize path\n";
  CHECK_THAT(run_batch(closure, 50).plan, ContainsSubstring("expand steps of path"));
  CHECK_THAT(run_batch(closure + "path(y, x) :- path(x, y).", 50).plan, ContainsSubstring("classes of path"));
  for (const bool is_limited : {false, true}) {
    Database database(closure, {.device = Device::Cpu, .outputs_only = is_limited});
    database.insert("edge", chain(50));
    RunOptions options;
    if (is_limited) options.max_iterations = 10;
    CHECK(database.run(options).iterations < 10);
  }
}

TEST_CASE("the least labels spread first", "[demand]") {
  const Outcome outcome = run_batch(R"(.decl edge, label(x: number, y: number) btree_delete .printsize label
    label(x, x) :- edge(x, _).
    label(y, l) :- label(x, l), edge(x, y).
    label(x, a) <= label(x, b) :- b < a.)",
                                    3000);
  CHECK(outcome.new_rows < 20 * 3000);
}

TEST_CASE("a long range bounds a call, and is not listed for it", "[demand]") {
  const Outcome outcome = run_batch(std::string(kBase) + kRecursions[0] + kAsking + R"(.pragma "magic-transform" "path"
    answer(y) :- path(x, y), x = range(0, 4000000000000).)",
                                    20);
  CHECK(outcome.new_rows < 1000);
}

TEST_CASE("a later stage does not walk through the keys of an earlier one", "[demand]") {
  const Outcome outcome = run_batch(R"(.decl edge, label(x: number, y: number) .output label
    label(0, 0). label(-1, 1). label(-2, 2). label(-3, 300). label(-4, 100000).
    edge(x, 0) :- x = range(-4, 0).
    label(y, l) :- label(x, l), edge(x, y).
    label(x, a) <= label(x, b) :- b < a.)",
                                    3000);
  // The edges, the one stage that reaches them, and its copy.
  CHECK(outcome.new_rows < 3 * 3000 + 200);
}

void check_products(Device device) {
  Database database(std::string(kBase) + kRecursions[2], {.device = device});
  Table ring = chain(700);
  ring.push_back({700, 0});
  database.insert("edge", ring);
  const planner::Tuning by_rows{.products = planner::Forced::Off};
  const planner::Tuning soon{.work_budget = 1};
  const Receipt receipt = database.run({.describe_plans = true, .tuning = &soon});
  CHECK_THAT(receipt.strata.back().plan, ContainsSubstring("merge the bit rows of path"));
  CHECK(database["path"].size() == 701 * 701);

  Database plain(std::string(kBase) + kRecursions[2], {.device = device});
  plain.insert("edge", ring);
  CHECK(plain.run({.tuning = &by_rows}).iterations == receipt.iterations);
}

TEST_CASE("a dense recursion turns to bit rows, and keeps its rounds", "[demand]") { check_products(Device::Cpu); }
TEST_CASE("a dense recursion turns to bit rows on the GPU", "[demand][gpu]") { check_products(gpu()); }

TEST_CASE("the tensor cores give the rows and rounds that merging does", "[demand][gpu]") {
  // Acyclic, so that a wrong bit shows, and spread over several tiles and fragments.
  constexpr int kNodes = 900;
  Table edges;
  for (int node = 0; node < kNodes; ++node)
    for (const int stride : {1 + node * 7 % 41, 3 + node * node % 59})
      if (node + stride < kNodes) edges.push_back({node * 7 - 100, (node + stride) * 7 - 100});
  const auto closure = [&](planner::Forced dense_blocks) {
    Database database(std::string(kBase) + kRecursions[2], {.device = gpu()});
    database.insert("edge", edges);
    const planner::Tuning tuning{.products = planner::Forced::On, .dense_blocks = dense_blocks};
    const Receipt receipt = database.run({.describe_plans = true, .tuning = &tuning});
    REQUIRE_THAT(receipt.strata.back().plan, ContainsSubstring("merge the bit rows of path"));
    return std::pair(receipt.iterations, rows_of(database["path"].rows()));
  };
  const bool agree = closure(planner::Forced::On) == closure(planner::Forced::Off);
  CHECK(agree);
}

}  // namespace
}  // namespace warplog::test
