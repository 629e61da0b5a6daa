// Inputs large or lopsided enough that workers race, share their work and pause, with sizes that follow from their
// shape.
#include <fmt/format.h>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using relational::Backend;

runtime::EvaluationOptions each_tuning() {
  static const std::vector<planner::Tuning> all{
      {},
      {.initial_rows = 1, .distinct_work = 0, .work_budget = 1, .slice = 2},
      {.initial_rows = 1, .bitmaps = false, .distinct_work = 0, .slice = 4},
      {.initial_rows = 16, .bitmaps = false, .packed_hashes = false},
  };
  return {.tuning = GENERATE(from_range(all))};
}

void check_closures(Backend& backend) {
  runtime::EvaluationOptions options = each_tuning();
  options.tuning.rewrites.closures = false;
  Engine linear(backend, kClosure);
  linear.give("edge", chain(700));
  CHECK(linear.run(options).rounds == 700);
  CHECK(linear.size("path") == 700 * 701 / 2);

  Engine doubling(backend, R"(
    .decl edge(x: number, y: number)  .decl path(x: number, y: number)
    path(x, y) :- edge(x, y).
    path(x, z) :- path(x, y), path(y, z).)");
  doubling.give("edge", chain(256, 1'000'003));
  CHECK(doubling.run(options).rounds == 9);
  CHECK(doubling.size("path") == 256 * 257 / 2);
}

/// All the work hides behind one row, two levels down.
void check_skew(Backend& backend) {
  Engine engine(backend, R"(
    .decl start(x: number)  .decl edge(x: number, y: number)  .decl pair(x: number, y: number)
    .decl cousin(x: number, y: number)
    start(0).
    pair(x, y) :- start(p), edge(p, x), edge(p, y), x != y.
    cousin(x, y) :- pair(x, y), x < 3.
    cousin(x, y) :- edge(a, x), cousin(a, b), edge(b, y).)");
  constexpr Value kChildren = 600;
  std::vector<Value> edges;
  for (Value child = 1; child <= kChildren; ++child)
    edges.insert(edges.end(), {0, child, child, 1000 + child % 50, child, 2000});
  engine.give("edge", edges);
  REQUIRE(engine.run(each_tuning()).status == Status::Converged);
  CHECK(engine.size("pair") == kChildren * (kChildren - 1));
  CHECK(engine.size("cousin") == 2 * (kChildren - 1) + 3 * 51);
}

void check_growing_values(Backend& backend) {
  Engine engine(backend, R"(
    .decl start(x: number, y: number)  .decl value(x: number, step: number, v: number)
    value(x, 0, y) :- start(x, y).
    value(x, n + 1, v * -3) :- value(x, n, v), n < 29.)");
  engine.give("start", chain(2000));
  CHECK(engine.run(each_tuning()).rounds == 30);
  const std::vector<Value> rows = engine.rows("value");
  REQUIRE(rows.size() == 2000 * 30 * 3);
  CHECK(rows.back() == 2000 * -68'630'377'364'883);
}

/// More live variables than a GPU's shared memory has slots for.
void check_long_body(Backend& backend) {
  constexpr int kSteps = 40;
  std::string columns = "c0: number";
  std::string head = "x0";
  std::string body = "edge(x0, _)";
  for (int step = 1; step <= kSteps; ++step) {
    columns += fmt::format(", c{}: number", step);
    head += fmt::format(", x{}", step);
    body += fmt::format(", edge(x{}, x{})", step - 1, step);
  }
  Engine engine(backend,
                fmt::format(".decl edge(x: number, y: number) .decl walk({}) walk({}) :- {}.", columns, head, body));
  engine.give("edge", chain(3000));
  engine.run(each_tuning());
  CHECK(engine.size("walk") == 3000 - kSteps + 1);
}

TEST_CASE("closures of chains") { check_closures(*runtime::open_cpu(3)); }
TEST_CASE("closures of chains on the GPU", "[gpu]") { check_closures(*gpu_or_skip()); }

TEST_CASE("one row with all the work") { check_skew(*runtime::open_cpu(3)); }
TEST_CASE("one row with all the work on the GPU", "[gpu]") { check_skew(*gpu_or_skip()); }

TEST_CASE("values that outgrow their columns") { check_growing_values(*runtime::open_cpu(3)); }
TEST_CASE("values that outgrow their columns on the GPU", "[gpu]") { check_growing_values(*gpu_or_skip()); }

TEST_CASE("a very long body") { check_long_body(*runtime::open_cpu(3)); }
TEST_CASE("a very long body on the GPU", "[gpu]") { check_long_body(*gpu_or_skip()); }

TEST_CASE("the host does nothing between rounds", "[gpu]") {
  const auto backend = gpu_or_skip();
  Engine engine(*backend, kClosure);
  engine.give("edge", chain(20));
  const runtime::Evaluation evaluation = engine.run();
  CHECK(evaluation.rounds == 20);
  // One launch for the first delta, and one for the loop.
  CHECK(evaluation.strata.at(0).launches == 2);
}

}  // namespace
}  // namespace warplog::test
