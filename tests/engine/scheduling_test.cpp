// What the scheduler runs together, what it frees, and where it runs.

#include <fmt/format.h>

#include <map>

#include "tests/engine/engine.hpp"
#include "tests/oracle/generator.hpp"
#include "tests/oracle/naive.hpp"
#include "tests/oracle/printer.hpp"

namespace warplog::test {
namespace {

using relational::Backend;

std::string fan_of(int strata) {
  std::string source = ".decl n(x: number) n(1). n(2).\n";
  for (int at = 0; at < strata; ++at) source += fmt::format(".decl r{0}(x: number) r{0}(x + {0}) :- n(x).\n", at);
  return source;
}

void check_shared_launches(Backend& backend) {
  Engine engine(backend, fan_of(40));
  const runtime::Evaluation together = engine.run();
  CHECK(together.launches == 2);
  CHECK(together.rounds == 40);
  CHECK(engine.rows("r39") == std::vector<Value>{40, 41});
  CHECK(engine.run({.tuning = {.work_of_small_stratum = 0}}).launches == 41);
}

TEST_CASE("strata that do not read each other share a launch") { check_shared_launches(*runtime::open_cpu(1)); }
TEST_CASE("strata share a launch on the GPU", "[gpu]") { check_shared_launches(*gpu_or_skip()); }

TEST_CASE("strata with empty inputs take no launch and no memory") {
  const auto backend = runtime::open_cpu(1);
  Engine engine(*backend, std::string(kClosure) + ".decl far(x: number) far(x) :- path(x, _), !edge(x, x).");
  const u64 before = backend->pool().used();
  CHECK(engine.run().launches == 0);
  CHECK(backend->pool().used() == before);
}

TEST_CASE("a batch run frees a relation after its last reader") {
  const std::string source = std::string(kClosure) + ".decl end(x: number) end(y) :- path(0, y). .output end";
  const auto bytes_after = [&](bool frees) {
    const auto backend = runtime::open_cpu(1);
    runtime::Shortcuts shortcuts = runtime::Shortcuts::all(true);
    shortcuts.frees_intermediates = frees;
    Engine engine(*backend, source, shortcuts);
    engine.give("edge", chain(1000));
    engine.run();
    CHECK(engine.size("end") == 1000);
    CHECK(engine.size("path") == (frees ? 0 : 500'500));
    return backend->pool().used();
  };
  CHECK(bytes_after(true) < bytes_after(false) / 10);
}

void check_requests_in_launch(Backend& backend) {
  Engine engine(backend, R"(
    .decl edge(x: number, y: number)  .decl step(n: number, length: number, degree: number)
    step(0, 0, 0).
    step(n + 1, strlen(to_string(n)), count : edge(n, _)) :- step(n, _, _), n < 200.
  )");
  engine.give("edge", chain(100));
  const runtime::Evaluation resident = engine.run();
  const std::vector<Value> rows = engine.rows("step");
  CHECK(std::vector(rows.end() - 3, rows.end()) == std::vector<Value>{200, 3, 0});
  CHECK(resident.launches < 100);
  CHECK(engine.run({.tuning = {.mailbox = false}}).launches > 200);
  CHECK(engine.rows("step") == rows);
  CHECK(engine.run({.tuning = {.rewrites = {.fused_calls = false}, .mailbox = false}}).launches > 400);
  CHECK(engine.rows("step") == rows);
  CHECK(engine.run({.tuning = {.rewrites = {.folds = false}}}).launches > 400);
  CHECK(engine.rows("step") == rows);
}

TEST_CASE("a loop has its requests answered without ending its launch") {
  check_requests_in_launch(*runtime::open_cpu(2));
}
TEST_CASE("a loop on the GPU has its requests answered in its launch", "[gpu]") {
  check_requests_in_launch(*gpu_or_skip());
}

TEST_CASE("threads that share a batch of calls number its symbols as one thread does") {
  const auto numbers_with = [](u64 calls_for_one_thread) {
    const auto backend = runtime::open_cpu(1);
    Engine engine(*backend, R"(
      .decl name(n: number, text: symbol)  .decl seen(n: number, whole: number, part: number, rank: number)
      name(n, cat("n", to_string(n * 7919 % 9001))) :- n = range(0, 12000).
      seen(n, ord(t), ord(substr(t, n % 7, 3)), 1) :- name(n, t), match("n[1-5].*", t), t < "n4".
    )",
                  runtime::Shortcuts::all(true), 3);
    engine.run({.tuning = {.calls_for_one_thread = calls_for_one_thread}});
    return engine.rows("seen");
  };
  const std::vector<Value> alone = numbers_with(~u64{0});
  CHECK(alone.size() > 4 * 4000);
  CHECK(numbers_with(0) == alone);
}

/// Runs random programs on the CPU alone, and changing to the other back end and back whenever that is possible.
void check_moving(Backend& other, u64 programs) {
  constexpr u64 kRowBudget = 2'000'000;
  const auto cpu = runtime::open_cpu(1);
  const u64 before = other.pool().used();
  bool is_open = false;
  u64 waits = 0;
  const runtime::GpuSource source{[] {}, [&] { return is_open ? &other : nullptr; }, [&] { is_open = true; }};
  const std::vector<planner::Tuning> tunings{
      {.always_moves = true},
      {.initial_rows = 1, .mailbox = false, .always_moves = true, .sparseness = 0},
      {.work_of_small_stratum = 0, .always_moves = true, .slice = 1, .launch_time_limit = 1}};
  for (u64 seed = 1; seed <= programs; ++seed) {
    const oracle::Program program = oracle::generate_program(seed);
    const std::optional<oracle::Solution> solution = oracle::solve(program, kRowBudget);
    const std::string text = oracle::print_program(program, seed);
    if (!solution || !frontend::compile_text(text, "test.dl").program) continue;
    INFO("seed " << seed << '\n' << text);
    Engine engine(*cpu, text);
    REQUIRE(engine.run().status == Status::Converged);
    std::map<std::string, std::vector<Value>> expected;
    for (const oracle::Relation& relation : program.relations)
      if (std::ranges::none_of(relation.columns, oracle::is_compound))
        expected[relation.name] = engine.rows(relation.name);

    for (const planner::Tuning& tuning : tunings) {
      INFO("tuning " << &tuning - tunings.data());
      is_open = seed % 2 == 0;
      REQUIRE(engine.run({.tuning = tuning, .gpu = source}).status == Status::Converged);
      for (std::size_t at = 0; at < solution->size(); ++at)
        REQUIRE(engine.size(program.relations[at].name) == (*solution)[at].size());
      for (const auto& [name, rows] : expected) REQUIRE(engine.rows(name) == rows);
      waits += static_cast<u64>(is_open && seed % 2 == 1);
    }
  }
  CHECK(waits > 0);
  CHECK(other.pool().peak() > before);
  other.finish();
  CHECK(other.pool().used() == before);
}

TEST_CASE("a run that changes back ends gives the same rows") { check_moving(*runtime::open_cpu(2), 150); }
TEST_CASE("a run that changes between CPU and GPU gives the same rows", "[gpu]") { check_moving(*gpu_or_skip(), 40); }

}  // namespace
}  // namespace warplog::test
