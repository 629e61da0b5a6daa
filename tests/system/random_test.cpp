#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "tests/oracle/generator.hpp"
#include "tests/oracle/naive.hpp"
#include "tests/oracle/printer.hpp"
#include "tests/system/random_programs.hpp"
#include "tests/system/support.hpp"
#include "warplog/database.hpp"

namespace warplog::test {
namespace {

struct ExpectedOutput {
  std::string file;
  std::string text;
  bool is_sorted = true;  ///< Records and values of algebraic data types have no order to be written in.
};

std::multiset<std::string> lines_of(const std::string& text) {
  std::multiset<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

/// Returns the number of rounds.
std::uint64_t check_run(const std::string& source, const Options& options, const planner::Tuning& tuning,
                        const std::vector<ExpectedOutput>& expected) {
  Database database(source, options);
  const Receipt receipt = database.run({.tuning = &tuning});
  INFO(receipt.message);
  REQUIRE(to_string(receipt.status) == "converged");
  REQUIRE(receipt.device == options.device);

  const ScratchDirectory outputs;
  std::ostringstream console;
  database.write_outputs(outputs.path(), console);
  for (const ExpectedOutput& output : expected) {
    INFO(output.file);
    const std::string written = read_file(outputs.path() / output.file);
    if (output.is_sorted) {
      REQUIRE(written == output.text);
    } else {
      REQUIRE(lines_of(written) == lines_of(output.text));
    }
  }
  return receipt.iterations;
}

void check_oscillation(const std::string& source, Device device) {
  INFO(source);
  for (const std::uint32_t first_epoch : {1U, 32U}) {
    const planner::Tuning tuning{.first_epoch = first_epoch};
    REQUIRE(to_string(Database(source, {.device = device}).run({.tuning = &tuning}).status) == "oscillates");
  }
}

void check_program(std::uint64_t seed, Device device, const oracle::Program& program) {
  const std::string source = oracle::print_program(program, seed);
  if (has_entangled_aggregates(source)) return;
  const auto [status, solution] = oracle::evaluate_program(program, kRowBudget);
  if (status == oracle::Outcome::Status::Oscillates) check_oscillation(source, device);
  if (status != oracle::Outcome::Status::Converged) return;
  std::vector<ExpectedOutput> expected;
  for (std::size_t number = 0; number < solution.size(); ++number) {
    const oracle::Relation& relation = program.relations[number];
    expected.push_back({relation.name + ".csv", oracle::print_rows(solution[number]),
                        std::ranges::none_of(relation.columns, oracle::is_compound)});
  }

  INFO(source);
  Options options{.device = device, .threads = 1 + static_cast<unsigned>(seed % 2)};
  // The rounds in which labels settle go by the numbers of records, which vary.
  const bool labels_records = std::ranges::any_of(program.relations, [](const oracle::Relation& relation) {
    return relation.is_equivalence && oracle::is_compound(relation.columns.front());
  });
  std::optional<std::uint64_t> default_rounds;
  for (const NamedTuning& variant : tunings()) {
    INFO("tuning: " << variant.name);
    options.outputs_only = variant.outputs_only;
    const std::uint64_t rounds = check_run(source, options, variant.tuning, expected);
    // A round that was interrupted, to grow or to plan again, is not counted twice and sees no rows of its own.
    if (!default_rounds) default_rounds = rounds;
    // A rewrite may show that a stratum has nothing to do, which then counts no round.
    if (!labels_records && variant.tuning.rewrites.derived_columns) REQUIRE(rounds == *default_rounds);
  }
}

void check_all_programs(Device device, bool iterates = false) {
  const Seeds seeds = seeds_to_play(iterates ? 50 : 200);
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    DYNAMIC_SECTION("seed " << seed) {
      check_program(seed, device, oracle::generate_program(seed, {.iteration = iterates}));
    }
  }
}

TEST_CASE("random programs agree with the naive evaluator on the CPU", "[random]") { check_all_programs(Device::Cpu); }

TEST_CASE("random programs agree with the naive evaluator on the GPU", "[random][gpu]") {
  skip_without_gpu();
  check_all_programs(Device::Gpu);
}

TEST_CASE("random iterations agree with the naive evaluator on the CPU", "[iterations]") {
  check_all_programs(Device::Cpu, true);
}

TEST_CASE("random iterations agree with the naive evaluator on the GPU", "[iterations][gpu]") {
  skip_without_gpu();
  check_all_programs(Device::Gpu, true);
}

TEST_CASE("most random programs are small enough to check and large enough to matter", "[oracle]") {
  constexpr std::uint64_t kPrograms = 100;
  std::uint64_t solved = 0;
  std::uint64_t productive = 0;
  for (std::uint64_t seed = 1; seed <= kPrograms; ++seed) {
    const oracle::Program program = oracle::generate_program(seed);
    const std::optional<oracle::Solution> solution = oracle::solve(program, kRowBudget);
    if (!solution) continue;
    ++solved;
    for (std::size_t relation = 0; relation < solution->size(); ++relation) {
      if ((*solution)[relation].size() < program.relations[relation].facts.size() + 20) continue;
      ++productive;
      break;
    }
  }
  CHECK(solved >= kPrograms * 3 / 4);
  CHECK(productive >= kPrograms / 2);
}

}  // namespace
}  // namespace warplog::test
