// Random programs of the shapes that searches, summaries, first matches and the rewrites beside them serve. Each tuning
// must give what plain joins do. They are larger than the naive evaluator can take, and rich in the values at which
// arithmetic wraps around.

#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <string>

#include "tests/system/program_shapes.hpp"
#include "tests/system/random_programs.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

void check_shapes(Device device, std::uint64_t usual_seeds) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  const planner::Tuning plain{.rewrites = {false, false, false, false, false, false, false, planner::Forced::Off},
                              .long_run = kNever,
                              .contest_passes = ~0U,
                              .solves = false,
                              .late_deltas = planner::Forced::Off};
  const std::vector<planner::Tuning> fast{
      {},
      {.long_run = 0, .longest_tail = 0, .contest_passes = 0},
      {.initial_rows = 2, .long_run = 0, .longest_tail = 5, .requests_to_keep = 8, .slice = 1},
      {.long_run = 4, .late_deltas = planner::Forced::On},
      {.long_run = 0, .work_budget = 1, .slice = 2, .launch_time_limit = 1}};
  const Seeds seeds = seeds_to_play(usual_seeds);
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    const std::string source = random_searches(seed);
    INFO("seed " << seed << '\n' << source);
    const Files expected = outputs_of(source, {.device = Device::Cpu, .threads = 1}, plain);
    for (const planner::Tuning& tuning : fast) {
      const auto number = static_cast<unsigned>(&tuning - fast.data());
      const Files found =
          outputs_of(source, {.device = device, .threads = 1 + number % 2, .outputs_only = number < 2}, tuning);
      for (const auto& [name, rows] : expected) {
        INFO("tuning " << number << ", " << name);
        REQUIRE(found.at(name) == rows);
      }
    }
  }
}

TEST_CASE("searches and rewrites give what plain joins do, on the CPU", "[random][searches]") {
  check_shapes(Device::Cpu, 120);
}

TEST_CASE("searches and rewrites give what plain joins do, on the GPU", "[random][searches][gpu]") {
  skip_without_gpu();
  check_shapes(Device::Gpu, 40);
}

}  // namespace
}  // namespace warplog::test
