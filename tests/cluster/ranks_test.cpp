// Runs under mpiexec. Every rank plays every test, in one order, and the first compares what they write together with
// what one process does. A rank that left a test early would leave the others waiting, so these only CHECK.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <exception>
#include <iostream>

#include "cluster/distributed_database.hpp"
#include "tests/system/ending.hpp"
#include "tests/system/random_programs.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using planner::Forced;

cluster::Communicator& ranks() {
  static cluster::Communicator world;
  return world;
}

/// It ends on all ranks as it does on the first with a cause of its own.
Batch spread_batch(const RunOptions& options, std::uint64_t split_rows) {
  return [=](Database& database, const auto& facts, const auto& outputs, std::ostream& console) {
    Receipt receipt{.status = Status::Cancelled};
    std::string error;
    try {
      cluster::DistributedDatabase part(ranks(), database, split_rows);
      part.load_inputs(facts, std::cin);
      receipt = part.run(options);
      if (receipt.status == Status::Converged) part.write_outputs(outputs, console, {});
    } catch (const cluster::Stopped&) {
      receipt.status = Status::Cancelled;
    } catch (const InputError& cause) {
      error = cause.what();
    }
    ranks().conclude(receipt.status != Status::Converged || !error.empty());
    for (const std::string& message : ranks().all_gather(error))
      if (!message.empty()) throw InputError(message);
    for (const std::uint64_t status : ranks().agree(static_cast<std::uint64_t>(receipt.status)))
      if (receipt.status == Status::Cancelled && status != 0) receipt.status = static_cast<Status>(status);
    return receipt;
  };
}

struct Comparison {
  Receipt alone;
  Receipt spread;
  std::string plans;
};

Comparison compare(const Case& example, const Options& options, const planner::Tuning& tuning,
                   std::uint64_t split_rows) {
  INFO(example.name << ", split from " << split_rows << " rows\n" << example.program);
  const RunOptions run{.max_iterations = example.max_iterations, .describe_plans = true, .tuning = &tuning};
  Comparison result;
  const Ending ending = ending_of(example, options, spread_batch(run, split_rows), &result.spread);
  for (const Receipt::Stratum& stratum : result.spread.strata) result.plans += stratum.plan;
  INFO(result.plans);
  if (ranks().is_first())
    CHECK(ending == ending_of(example, {.device = Device::Cpu, .threads = 1}, plain_batch(run), &result.alone));
  return result;
}

/// Each setting of the ranks' own meets each of the engine's in time.
void compare_in_some_way(const Case& example, Device device, std::uint64_t number) {
  planner::Tuning tuning = tunings()[number % 3 == 0 ? 0 : number % tunings().size()].tuning;
  tuning.shuffles = std::array{Forced::No, Forced::On, Forced::Off, Forced::On, Forced::No}[number % 5];
  tuning.splits_heavy_keys = number % 7 < 3;
  tuning.numbers_locally = number % 11 < 9;
  if (number % 3 == 0) tuning.rewrites.demand = Forced::On;
  tuning.always_spills = number % 13 == 0;
  Options options{.device = device, .threads = 1};
  if (tuning.always_spills) options.device_memory = std::uint64_t{1} << 40;
  compare(example, options, tuning, number % 4 == 3 ? 30 : 0);
}

void compare_random_programs(Device device, std::uint64_t usual_seeds) {
  const Seeds seeds = seeds_to_play(usual_seeds);
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    INFO("seed " << seed);
    for (const Case& example : random_cases(seed)) compare_in_some_way(example, device, seed * ranks().size() + 1);
  }
}

TEST_CASE("random programs write what one process does", "[random]") { compare_random_programs(Device::Cpu, 100); }

TEST_CASE("random programs on GPUs write what one process does", "[random][gpu]") {
  static_cast<void>(ranks());
  skip_without_gpu();
  compare_random_programs(Device::Gpu, 8);
}

TEST_CASE("case files write what one process does", "[cases]") {
  std::uint64_t number = ranks().size();
  for (const Case& example : read_cases("tests/cases")) compare_in_some_way(example, Device::Cpu, 4 * ++number);
}

/// Over a graph of 2,000 nodes with a few edges each.
Comparison compare_on_graph(const std::string& rules, std::uint64_t split_rows, const planner::Tuning& tuning = {}) {
  return compare({.program = ".decl e, r(x: number, y: number) .output r\n"
                             "e(x, x + 1 + x * k % 7) :- x = range(0, 2000), k = range(1, 3), x % 100 < 90.\n" +
                             rules},
                 {.device = Device::Cpu, .threads = 1}, tuning, split_rows);
}

bool shows_plans() { return ranks().is_first() && ranks().size() > 1; }

TEST_CASE("a recursion with a pivot needs no exchange", "[placement]") {
  const Comparison run = compare_on_graph("r(x, y) :- e(x, y). r(x, z) :- r(x, y), e(y, z).", 5000);
  if (!shows_plans()) return;
  CHECK_THAT(run.plans, ContainsSubstring("on rank 0, as it is small"));
  CHECK_THAT(run.plans, ContainsSubstring("spread, with no exchange of rows"));
  CHECK_THAT(run.plans, ContainsSubstring("r: split by column 1, under local numbers"));
  CHECK(run.spread.iterations == run.alone.iterations);
}

TEST_CASE("a recursion without one takes the same rounds", "[placement]") {
  const Comparison run = compare_on_graph("r(x, y) :- e(p, x), e(p, y). r(x, y) :- e(a, x), r(a, b), e(b, y).", 1000);
  if (!shows_plans()) return;
  CHECK_THAT(run.plans, ContainsSubstring("new rows are sent"));
  CHECK(run.spread.iterations == run.alone.iterations);
}

TEST_CASE("rules that see the round's number see that of one process", "[placement]") {
  const planner::Tuning eager{.shuffles = Forced::On};
  compare_on_graph(
      "r(x, x) :- e(x, _), x % 100 = 0.\n"
      "r(a, w) :- r(a, x), e(x, y), e(y, z), e(z, w), recursive_iteration_cnt() <= 2.",
      0, eager);
  compare_on_graph(
      ".decl d = debug_delta(r) .output d\n"
      "r(x, y) :- e(x, y), x % 10 = 0. r(x, z) :- r(x, y), r(y + 1, z).\n"
      "r(x, z) :- r(x, y), e(y, z), x % 50 = 0.",
      0, eager);
}

TEST_CASE("an aggregate with many bindings over a small input is spread", "[placement]") {
  const Comparison run = compare_on_graph(
      "r(0, n) :- n = count : { e(x, _), e(y, _), e(_, z), x < y, y < 50, z < 50 }.", 10'000, {.initial_rows = 2});
  if (shows_plans()) CHECK_THAT(run.plans, ContainsSubstring("bindings of count of line 3: split"));
}

TEST_CASE("a fold that takes records apart counts every binding", "[placement]") {
  compare_on_graph(
      ".type Pair = [a: number, b: number] .decl p(x: Pair) p([1, 2]). p([3, 4]).\n"
      "r(x, n) :- e(x, _), n = count : { p([a, b]), e(x, y) }.",
      0);
}

TEST_CASE("a heavy key is spread", "[placement]") {
  const Comparison run = compare_on_graph(R"(
      .decl hub, wide(x: number, y: number)
      hub(7, y) :- y = range(0, 50000).
      hub(x, y) :- e(x, y).
      wide(x, x % 11) :- x = range(0, 50000).
      r(y, z) :- hub(x, y), wide(x, z).)",
                                          1000);
  if (shows_plans()) CHECK_THAT(run.plans, ContainsSubstring("hub: split by column 1, with 1 heavy key spread"));
}

TEST_CASE("large relations that share no variable are joined in steps, and none is copied", "[placement]") {
  const Comparison run = compare_on_graph(R"(
      .decl a, b, c(x: number, y: number)
      a(x, x * 7 % 30011), b(x, x * 11 % 30011), c(x, x * 13 % 30011) :- x = range(0, 30011).
      r(w % 5, z % 7) :- a(w, x), b(x, y), c(y, z), w < z.)",
                                          1000);
  if (!shows_plans()) return;
  CHECK_THAT(run.plans, ContainsSubstring("join 1 of line"));
  CHECK_THAT(run.plans, !ContainsSubstring("copied to all"));
}

TEST_CASE("a long and thin recursion returns to one rank", "[placement]") {
  const Comparison run = compare_on_graph("r(x, y) :- e(x, y), x < 3. r(x + 1, y + 1) :- r(x, y), x < 100000.", 0);
  if (!shows_plans()) return;
  CHECK_THAT(run.plans, ContainsSubstring("on rank 0, as it has many thin rounds"));
  CHECK(run.spread.iterations == run.alone.iterations);
}

TEST_CASE("demand keeps neither its caller nor a whole callee on one rank", "[placement]") {
  const std::string closure =
      ".decl p(x: number, y: number) .decl s(x: number)\n"
      "p(x, y) :- e(x, y). p(x, z) :- p(x, y), e(y, z). r(x, y) :- s(x), p(x, y).\n";
  const Comparison few = compare_on_graph(closure + "s(5).", 0);
  const Comparison many = compare_on_graph(closure + "s(x) :- x = range(0, 1500).", 0);
  if (!shows_plans()) return;
  CHECK_THAT(few.plans, ContainsSubstring("calls are answered on rank 0") && ContainsSubstring("r: split"));
  CHECK_THAT(many.plans, ContainsSubstring("demand: all of p") && ContainsSubstring("p: split"));
}

TEST_CASE("a stratum that cannot be spread says why", "[placement]") {
  const Comparison run = compare_on_graph("r(x, autoinc()) :- e(x, _).", 0);
  if (ranks().is_first()) CHECK_THAT(run.plans, ContainsSubstring("on rank 0, as it uses autoinc"));
}

}  // namespace
}  // namespace warplog::test
