// What the tests on random programs share.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/oracle/dice.hpp"
#include "tests/oracle/model.hpp"
#include "tests/system/support.hpp"
#include "warplog/database.hpp"

namespace warplog::test {

/// Keeps the naive evaluator to some hundredths of a second for each program.
constexpr std::uint64_t kRowBudget = 2'000'000;

struct Seeds {
  std::uint64_t first = 1;
  std::uint64_t last = 1;
};

/// From 1 to `usual`, unless WARPLOG_TEST_SEEDS is `SEED` or `FIRST-LAST`.
[[nodiscard]] Seeds seeds_to_play(std::uint64_t usual);

/// The generator does not know that, as in Soufflé, two aggregates may not each test a variable that the other joins
/// on.
[[nodiscard]] bool has_entangled_aggregates(const std::string& source);

/// Of a run that must converge.
[[nodiscard]] Files outputs_of(const std::string& source, const Options& options, const planner::Tuning& tuning);

[[nodiscard]] Row from_oracle(const oracle::Row& row);
[[nodiscard]] oracle::Row to_oracle(const Row& row);

/// A random program of which a database has some facts and rules, and the oracle's model of just those.
class ChangingProgram {
 public:
  /// If it `has_demand`, most of its relations are on demand.
  ChangingProgram(const oracle::Program& whole, std::uint64_t seed, const Options& options, bool has_demand);

  /// Inserts or removes facts, or adds or retracts a rule, and says what it did.
  std::string change();
  /// Calls the action, which must leave the database as it was, and forgets the changes that it made.
  void forget(const std::function<void()>& action);
  /// Goes on with a database that is opened from a checkpoint of this one.
  void reopen(const Options& options);

  [[nodiscard]] Database& database() { return database_; }
  [[nodiscard]] oracle::Program model() const;
  /// Each rule is added as a line of its own. Null unless the database has it now.
  [[nodiscard]] const oracle::Rule* rule_at(std::uint32_t line) const;

 private:
  struct Clause {
    std::size_t stratum = 0;
    oracle::Rule rule;
    std::string text;
    bool is_present = false;
  };

  std::string change_facts();
  std::string toggle(Clause& clause);

  oracle::Program whole_;
  oracle::Dice dice_;
  std::vector<Clause> clauses_;
  std::vector<oracle::Rows> facts_;
  Database database_;
};

}  // namespace warplog::test
