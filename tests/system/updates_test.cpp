// After any change, a database has what the naive evaluator derives from scratch.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <limits>

#include "tests/oracle/generator.hpp"
#include "tests/oracle/naive.hpp"
#include "tests/oracle/printer.hpp"
#include "tests/system/random_programs.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();
constexpr int kSteps = 10;

const std::vector<NamedTuning> kWaysToUpdate{
    {"always rederiving and collecting symbols",
     {.rows_worth_updating = 0, .patience = kEndless, .bytes_worth_collecting = 0}},
    {"always rederiving, in tiny hash tables",
     {.initial_rows = 1, .bitmaps = false, .rows_worth_updating = 0, .patience = kEndless}},
    {"default", {}},
    {"always rederiving, in tables of row numbers",
     {.bitmaps = false, .packed_hashes = false, .distinct_work = 0, .rows_worth_updating = 0, .patience = kEndless}},
    {"soon giving up, and always collecting symbols",
     {.rows_worth_updating = 0, .patience = 0.1, .bytes_worth_collecting = 0}},
};

/// Asks for the rows that agree with a random one in some columns.
void check_call(Database& database, const oracle::Relation& relation, const oracle::Rows& rows, oracle::Dice& dice) {
  if (rows.empty() || relation.columns.empty()) return;
  const oracle::Row& model = *std::next(rows.begin(), static_cast<std::ptrdiff_t>(dice.below(rows.size())));
  const std::size_t sure = dice.below(model.size());
  std::vector<std::string> names;
  std::vector<std::string> parameters;
  oracle::Row arguments;
  oracle::Rows matches = rows;
  for (std::size_t column = 0; column < model.size(); ++column) {
    names.push_back(fmt::format("c{}", column));
    if (column != sure && dice.percent(70)) continue;
    parameters.push_back(names.back());
    arguments.push_back(model[column]);
    std::erase_if(matches, [&](const oracle::Row& row) { return row[column] != model[column]; });
  }
  const std::string call = fmt::format("{}({})", relation.name, fmt::join(names, ", "));
  INFO(call << " with " << fmt::to_string(fmt::join(parameters, ", ")) << " of " << oracle::print_rows({model}));
  REQUIRE(database.prepare(call, parameters).run(from_oracle(arguments)).size() == matches.size());
}

/// Returns how many strata were carried on from their rows.
std::uint64_t check_updates(std::uint64_t seed, Device device, bool has_demand) {
  const oracle::Program whole = oracle::generate_program(seed);
  if (has_entangled_aggregates(oracle::print_program(whole, seed))) return 0;
  const NamedTuning& way = kWaysToUpdate[seed % kWaysToUpdate.size()];
  ChangingProgram program(whole, seed, {.device = device, .threads = 1 + static_cast<unsigned>(seed % 2)}, has_demand);
  oracle::Dice dice(seed);
  std::uint64_t updated = 0;
  for (int step = 0; step < kSteps; ++step) {
    const std::string change = step == 0 ? "" : program.change();
    const oracle::Program model = program.model();
    const std::optional<oracle::Solution> solution = oracle::solve(model, kRowBudget / 4);
    if (!solution) break;
    INFO("seed " << seed << ", " << way.name << ", step " << step << ": " << change
                 << oracle::print_program(model, seed));

    const Receipt receipt = program.database().run({.tuning = &way.tuning});
    INFO(receipt.message);
    REQUIRE(receipt.status == Status::Converged);
    updated += std::ranges::count(receipt.strata, true, &Receipt::Stratum::updated);
    for (std::size_t number = 0; has_demand && number < solution->size(); ++number)
      check_call(program.database(), model.relations[number], (*solution)[number], dice);
    for (std::size_t number = 0; number < solution->size(); ++number) {
      const Relation relation = program.database()[model.relations[number].name];
      INFO(relation.name());
      oracle::Rows rows;
      for (const Row& row : relation.rows()) rows.insert(to_oracle(row));
      REQUIRE(oracle::print_rows(rows) == oracle::print_rows((*solution)[number]));
      REQUIRE(relation.size() == rows.size());
    }
  }
  return updated;
}

void check_all_updates(Device device) {
  const Seeds seeds = seeds_to_play(50);
  std::uint64_t updated = 0;
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    updated += check_updates(seed, device, false);
    check_updates(seed, device, true);
  }
  CHECK(updated >= seeds.last - seeds.first);
}

TEST_CASE("random changes agree with the naive evaluator on the CPU", "[updates]") { check_all_updates(Device::Cpu); }

TEST_CASE("random changes agree with the naive evaluator on the GPU", "[updates][gpu]") {
  skip_without_gpu();
  check_all_updates(Device::Gpu);
}

}  // namespace
}  // namespace warplog::test
