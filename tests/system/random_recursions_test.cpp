// Random programs of the shapes that demand, closures, bit rows and best-first stages serve. Each tuning must give what
// the rules do as they are written.

#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <string>

#include "tests/system/program_shapes.hpp"
#include "tests/system/random_programs.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

using planner::Forced;

void check_recursions(Device device, std::uint64_t usual_seeds) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const planner::Tuning plain{.products = Forced::Off,
                              .rewrites = {.closures = false, .best_first = false, .demand = Forced::Off}};
  const std::vector<planner::Tuning> fast{
      {},
      {.rewrites = {.demand = Forced::On}, .demand_share = kEndless},
      {.products = Forced::On, .rewrites = {.demand = Forced::On}, .demand_share = kEndless, .factors = false},
      {.initial_rows = 2, .rewrites = {.demand = Forced::On}, .demand_share = 0.3, .sparseness = 0},
      {.products = Forced::On,
       .dense_blocks = Forced::On,
       .rewrites = {.closures = false, .demand = Forced::Off},
       .work_budget = 1},
      {.initial_rows = 1,
       .bitmaps = false,
       .products = Forced::On,
       .dense_blocks = Forced::On,
       .rewrites = {.demand = Forced::Off},
       .long_move_words = 1,
       .slice = 1}};
  const Seeds seeds = seeds_to_play(usual_seeds);
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    const std::string source = random_recursions(seed);
    INFO("seed " << seed << '\n' << source);
    const Files expected = outputs_of(source, {.device = Device::Cpu, .threads = 1}, plain);
    for (const planner::Tuning& tuning : fast) {
      const auto number = static_cast<unsigned>(&tuning - fast.data());
      INFO("tuning " << number);
      REQUIRE(outputs_of(source, {.device = device, .threads = 1 + number % 2, .outputs_only = true}, tuning) ==
              expected);
    }
    const std::string on_demand = source + ".demand r0\n";
    REQUIRE(outputs_of(on_demand, {.device = device}, fast[seed % fast.size()]) == expected);
  }
}

TEST_CASE("rewritten recursions give what the written ones do, on the CPU", "[random][recursions]") {
  check_recursions(Device::Cpu, 300);
}

TEST_CASE("rewritten recursions give what the written ones do, on the GPU", "[random][recursions][gpu]") {
  skip_without_gpu();
  check_recursions(Device::Gpu, 40);
}

}  // namespace
}  // namespace warplog::test
