// Runs that outgrow the device's memory.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>

#include "tests/system/ending.hpp"
#include "tests/system/library_support.hpp"
#include "tests/system/process.hpp"
#include "tests/system/random_programs.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::uint64_t kMebibyte = 1 << 20;

/// About what a launch takes before it has any rows.
std::uint64_t fixed_bytes(Device device) {
  Receipt receipt;
  static_cast<void>(ending_of({.program = std::string(kClosure) + "edge(1, 2). .printsize path"},
                              {.device = device, .threads = 2}, plain_batch({}), &receipt));
  return receipt.peak_bytes;
}

void check_same_endings(const Case& example, Device device, std::uint64_t seed) {
  static const std::uint64_t fixed = fixed_bytes(Device::Cpu);
  INFO(example.name << '\n' << example.program);
  const Ending expected = ending_of(example, {.device = Device::Cpu, .threads = 1},
                                    plain_batch({.max_iterations = example.max_iterations}));
  const auto spilled = [&](std::uint64_t bytes, const planner::Tuning& tuning) {
    return ending_of(example, {.device = device, .threads = 2, .device_memory = bytes},
                     plain_batch({.max_iterations = example.max_iterations, .tuning = &tuning}));
  };
  planner::Tuning forced = tunings()[seed % tunings().size()].tuning;
  forced.always_spills = true;
  REQUIRE(spilled(std::uint64_t{1} << 40, forced) == expected);
  // Each size runs out somewhere else.
  const std::uint64_t bytes = (device == Device::Cpu ? fixed : fixed_bytes(device)) - 60'000 + seed * 7919 % 150'000;
  INFO("device memory " << bytes);
  planner::Tuning tight{.initial_rows = seed % 2 == 0 ? 2U : 1024U};
  if (seed % 3 == 0) tight.sparseness = 0;
  REQUIRE(spilled(bytes, tight) == expected);
}

void check_random_programs(Device device, std::uint64_t usual_seeds) {
  const Seeds seeds = seeds_to_play(usual_seeds);
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    INFO("seed " << seed);
    for (const Case& example : random_cases(seed)) check_same_endings(example, device, seed);
  }
}

TEST_CASE("random programs give the same in slices and on the host", "[spilling]") {
  check_random_programs(Device::Cpu, 80);
}
TEST_CASE("random programs give the same in slices on the GPU", "[spilling][gpu]") { check_random_programs(gpu(), 10); }

TEST_CASE("case files give the same in slices and on the host", "[spilling]") {
  std::uint64_t number = 0;
  for (const Case& example : read_cases("tests/cases")) check_same_endings(example, Device::Cpu, ++number);
}

struct LargeRun {
  Receipt receipt;
  std::string plans;
  std::uint64_t device_memory = 0;
};

/// What a GPU's launches take varies by more than a small run's rows.
int scale_for(Device device) { return device == Device::Gpu ? 3 : 1; }

/// Over a chain whose closure has millions of rows, with room for a quarter of them.
LargeRun run_large(const std::string& rules, Device device) {
  INFO(rules);
  const int scale = scale_for(device);
  const Case example{.program =
                         fmt::format(".decl edge, path(x: number, y: number)\nedge(x, x + 1) :- x = range(0, {}).\n{}",
                                     2000 * scale, rules)};
  LargeRun run{.device_memory = fixed_bytes(device) + 2 * kMebibyte * scale * scale};
  Receipt whole;
  const Ending expected = ending_of(example, {.device = Device::Cpu}, plain_batch({}), &whole);
  const Ending ending = ending_of(example, {.device = device, .threads = 2, .device_memory = run.device_memory},
                                  plain_batch({.describe_plans = true}), &run.receipt);
  REQUIRE(ending.status == "converged");
  CHECK((ending == expected));
  CHECK(run.receipt.iterations == whole.iterations);
  CHECK(run.receipt.device == device);
  CHECK(run.receipt.peak_bytes <= run.device_memory);
  for (const Receipt::Stratum& stratum : run.receipt.strata) run.plans += stratum.plan;
  return run;
}

void check_large_runs(Device device) {
  const std::string closure = "path(x, y) :- edge(x, y). path(x, z) :- path(x, y), edge(y, z).\n";
  SECTION("slices that are only counted are not kept") {
    const LargeRun run = run_large(closure + ".printsize path", device);
    CHECK_THAT(run.plans, ContainsSubstring("slices, by column 1 of path"));
    CHECK(run.receipt.warnings.empty());
    CHECK(run.receipt.spilled_bytes < kMebibyte);
  }
  SECTION("later strata and outputs read slices in turn") {
    const LargeRun run = run_large(closure + R"(
        .decl reach(x: number, n: number) .output reach, path
        reach(x, n) :- edge(x, _), n = count : path(x, _).
        .decl gap(n: number) .output gap
        gap(y - x) :- path(x, y).)",
                                   device);
    CHECK_THAT(run.plans, ContainsSubstring("slices, by column 1 of reach"));
    CHECK(run.receipt.warnings.empty());
    CHECK(run.receipt.spilled_bytes > 7 * kMebibyte);
  }
  SECTION("the carried column may be the second") {
    const LargeRun run =
        run_large("path(x, y) :- edge(x, y). path(x, z) :- edge(x, y), path(y, z). .output path", device);
    CHECK_THAT(run.plans, ContainsSubstring("slices, by column 2 of path"));
  }
  SECTION("a stratum without one goes on on the CPU, and a note says so") {
    const LargeRun run = run_large(R"(
        path(x, y) :- edge(x, y).
        path(x, z) :- path(x, y), edge(y, z).
        path(x, z) :- edge(x, y), path(y, z).
        .printsize path)",
                                   device);
    REQUIRE(run.receipt.warnings.size() == 1);
    CHECK_THAT(run.receipt.warnings.front(), ContainsSubstring("note: path outgrew the device's memory"));
  }
  SECTION("relations that a stratum does not read make room for it") {
    std::string rules = fmt::format(".decl r0(x: number, y: number)\nr0(x, y) :- x = range(0, {}), y = range(0, {}).\n",
                                    30 * scale_for(device), 2000 * scale_for(device) - 1000);
    const int count = 30 * scale_for(device) * scale_for(device);
    for (int number = 1; number <= count; ++number)
      rules += fmt::format(".decl r{0}(x: number, y: number) .printsize r{0}\nr{0}(y, x) :- r{1}(x, y).\n", number,
                           number - 1);
    rules += fmt::format(".output r1, r{}", count);
    const LargeRun run = run_large(rules, device);
    CHECK_THAT(run.plans, !ContainsSubstring("slice"));
    CHECK(run.receipt.warnings.empty());
    CHECK(run.receipt.spilled_bytes > kMebibyte);
  }
}

TEST_CASE("a run larger than the device goes on", "[spilling]") { check_large_runs(Device::Cpu); }
TEST_CASE("a run larger than the GPU goes on", "[spilling][gpu]") { check_large_runs(gpu()); }

TEST_CASE("facts larger than the device wait on the host", "[spilling]") {
  Case example{.program = ".decl e(x: number, y: symbol) .input e .output e"};
  for (int row = 0; row < 300'000; ++row)
    example.facts["e.facts"] += fmt::format("{}\ts{}\n", row * 7 % 100'003, row % 999);
  Receipt receipt;
  const Ending ending =
      ending_of(example, {.device = Device::Cpu, .device_memory = 2 * kMebibyte}, plain_batch({}), &receipt);
  CHECK((ending == ending_of(example, {.device = Device::Cpu}, plain_batch({}))));
  CHECK(receipt.peak_bytes <= 2 * kMebibyte);
  CHECK(receipt.warnings.empty());
}

void check_device_sizes(const Case& example, std::uint64_t least, std::uint64_t most, std::uint64_t step) {
  const Ending expected = ending_of(example, {.device = Device::Cpu}, plain_batch({}));
  for (std::uint64_t bytes = least; bytes <= most; bytes += step) {
    INFO("device memory " << bytes);
    CHECK((ending_of(example, {.device = Device::Cpu, .threads = 2, .device_memory = bytes}, plain_batch({})) ==
           expected));
  }
}

TEST_CASE("scattered identifiers keep their numbers wherever the device fills", "[spilling]") {
  Case example{.program = std::string(kClosure) + ".input edge .output path"};
  for (std::int64_t node = 0; node < 60'000; ++node)
    example.facts["edge.facts"] += fmt::format("{}\t{}\n", node * 1'000'003, (node | 3) * 1'000'003);
  check_device_sizes(example, kMebibyte / 2, 6 * kMebibyte, kMebibyte / 2);
}

TEST_CASE("rows that fill the device can still be sampled", "[spilling]") {
  const Case example{.program = R"(
      .decl v(x: number) v(0). v(1). v(2).
      .decl w, u(a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number, i: number)
      .output w, u
      w(a, b, c, d, e, f, g, h, i) :- v(a), v(b), v(c), v(d), v(e), v(f), v(g), v(h), v(i).
      u(a, b, c, d, e, f, g, h, i) :- w(a, b, c, d, e, f, g, h, i), a != i.
      u(a, c, b, d, e, f, g, h, i) :- u(a, b, c, d, e, f, g, h, i).)"};
  check_device_sizes(example, 100 << 10, 900 << 10, 25 << 10);
}

TEST_CASE("the memory limit still stops a run that has spilled", "[spilling]") {
  const ScratchDirectory folder;
  folder.write("endless.dl",
               ".decl n(k: number, x: number) .printsize n\nn(0, 1). n(1, 1).\n"
               "n(k, 2 * x), n(k, 2 * x + 1) :- n(k, x).");
  const Finished done =
      run_warplog(folder.path(), {"--dev=cpu", "--device-memory=4M", "--memory-limit=40M", "endless.dl"});
  CHECK(done.exit_status == 3);
  CHECK_THAT(done.err, ContainsSubstring("the limit is 40.0 MiB"));
}

TEST_CASE("a database that may be updated ends at the device's memory", "[spilling]") {
  Database database(kClosure, {.device = Device::Cpu, .device_memory = 2 * kMebibyte});
  database.insert("edge", chain(2000));
  const Receipt receipt = database.run();
  CHECK(receipt.status == Status::MemoryLimit);
  CHECK_THAT(receipt.message, ContainsSubstring("the device's memory is 2.0 MiB"));
}

}  // namespace
}  // namespace warplog::test
