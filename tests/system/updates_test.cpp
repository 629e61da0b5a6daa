// After any change, transaction or checkpoint, a database has what the naive evaluator derives from scratch.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <utility>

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
     {.rows_worth_updating = 0, .patience = kEndless, .removed_share = kEndless, .bytes_worth_collecting = 0}},
    {"always rederiving, and rewriting the log at once",
     {.rows_worth_updating = 0, .patience = kEndless, .removed_share = 0}},
    {"always rederiving, with searches and without folds",
     {.rewrites = {.folds = false},
      .long_run = 0,
      .rows_worth_updating = 0,
      .patience = kEndless,
      .removed_share = 0.5}},
    {"always rederiving, in tiny hash tables",
     {.initial_rows = 1, .bitmaps = false, .rows_worth_updating = 0, .patience = kEndless, .removed_share = kEndless}},
    {"default", {}},
    {"always rederiving, in tables of row numbers",
     {.bitmaps = false,
      .packed_hashes = false,
      .distinct_work = 0,
      .rows_worth_updating = 0,
      .patience = kEndless,
      .removed_share = kEndless}},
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

std::string print(const Rows& rows) {
  oracle::Rows set;
  for (const Row& row : rows) set.insert(to_oracle(row));
  REQUIRE(set.size() == rows.size());
  return oracle::print_rows(set);
}

std::string print_difference(const oracle::Rows& rows, const oracle::Rows& without) {
  oracle::Rows rest;
  std::ranges::set_difference(rows, without, std::inserter(rest, rest.end()));
  return oracle::print_rows(rest);
}

/// Plays changes, transactions and checkpoints on one random program.
class Player {
 public:
  Player(const oracle::Program& whole, std::uint64_t seed, Device device, bool has_demand)
      : seed_(seed),
        options_{.device = device, .threads = 1 + static_cast<unsigned>(seed % 2)},
        has_demand_(has_demand),
        program_(whole, seed, options_, has_demand),
        dice_(seed),
        before_(whole.relations.size()),
        now_(before_) {}

  /// Returns how many strata were carried on from their rows.
  std::uint64_t play() {
    std::uint64_t updated = 0;
    for (int step = 0; step < kSteps; ++step) {
      std::optional<Transaction> transaction;
      if (dice_.percent(25)) transaction = program_.database().transaction();
      std::string change = step == 0 ? "" : program_.change();
      if (transaction && step > 0 && dice_.percent(50) && oracle::solve(program_.model(), kRowBudget / 4)) {
        REQUIRE(program_.database().run(run_).status == Status::Converged);
        change += "then a run, and " + program_.change();
      }
      const oracle::Program model = program_.model();
      std::optional<oracle::Solution> solution = oracle::solve(model, kRowBudget / 4);
      if (!solution) break;
      INFO("seed " << seed_ << ", " << way_.name << ", step " << step << ": " << change
                   << oracle::print_program(model, seed_));

      const Receipt receipt = transaction ? transaction->commit(run_) : program_.database().run(run_);
      INFO(receipt.message);
      REQUIRE(receipt.status == Status::Converged);
      updated += std::ranges::count(receipt.strata, true, &Receipt::Stratum::updated);
      before_ = std::exchange(now_, std::move(*solution));
      check(model);
      if (dice_.percent(20)) abandon_changes(model);
      if (step > 0 && dice_.percent(10)) reopen(model);
    }
    return updated;
  }

 private:
  void check(const oracle::Program& model) {
    // Reading a relation whole purges its log, and most updates must meet one that still has removed rows.
    const bool reads_all = dice_.percent(35);
    for (std::size_t number = 0; has_demand_ && number < now_.size(); ++number)
      check_call(program_.database(), model.relations[number], now_[number], dice_);
    for (std::size_t number = 0; number < now_.size(); ++number) {
      const Relation relation = program_.database()[model.relations[number].name];
      INFO(relation.name());
      if (knows_changes_ && !relation.is_on_demand()) {
        REQUIRE(print(relation.added()) == print_difference(now_[number], before_[number]));
        REQUIRE(print(relation.removed()) == print_difference(before_[number], now_[number]));
      }
      REQUIRE(relation.size() == now_[number].size());
      if (reads_all || relation.is_on_demand()) REQUIRE(print(relation.rows()) == oracle::print_rows(now_[number]));
    }
  }

  void abandon_changes(const oracle::Program& model) {
    std::string changes;
    program_.forget([&] {
      Transaction transaction = program_.database().transaction();
      for (std::size_t count = dice_.between(1, 3); count > 0; --count) changes += program_.change();
      if (dice_.percent(40) && oracle::solve(program_.model(), kRowBudget / 4)) {
        changes += "and a run";
        static_cast<void>(program_.database().run(
            dice_.percent(50) ? run_ : RunOptions{.max_iterations = 1, .tuning = &way_.tuning}));
      }
    });
    INFO("after rolling back: " << changes);
    check(model);
  }

  void reopen(const oracle::Program& model) {
    program_.reopen(options_);
    before_ = now_;
    knows_changes_ = true;
    INFO("after opening a checkpoint");
    check(model);
    // Another tuning than the default may take other rules, and so start from nothing.
    knows_changes_ = way_.tuning.rewrites == planner::Rewrites{};
  }

  std::uint64_t seed_;
  Options options_;
  bool has_demand_;
  const NamedTuning& way_ = kWaysToUpdate[seed_ % kWaysToUpdate.size()];
  RunOptions run_{.tuning = &way_.tuning};
  ChangingProgram program_;
  oracle::Dice dice_;
  oracle::Solution before_;
  oracle::Solution now_;
  bool knows_changes_ = true;
};

void check_all_updates(Device device) {
  const Seeds seeds = seeds_to_play(50);
  std::uint64_t updated = 0;
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    const oracle::Program whole = oracle::generate_program(seed, {.iteration = seed % 4 == 0});
    if (has_entangled_aggregates(oracle::print_program(whole, seed))) continue;
    updated += Player(whole, seed, device, false).play();
    Player(whole, seed, device, true).play();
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
