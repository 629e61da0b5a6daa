// The naive evaluator checks each step of the proof of every row.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <set>

#include "tests/oracle/generator.hpp"
#include "tests/oracle/naive.hpp"
#include "tests/oracle/printer.hpp"
#include "tests/system/random_programs.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

using Reason = Proof::Reason;

class Checker {
 public:
  Checker(ChangingProgram& program, oracle::Program model, oracle::Solution solution)
      : program_(program), model_(std::move(model)), solution_(std::move(solution)) {}

  /// Returns how many steps it checked.
  std::size_t check_all() {
    for (std::size_t relation = 0; relation < solution_.size(); ++relation)
      for (const oracle::Row& row : solution_[relation]) {
        if (proved_.contains({relation, row})) continue;
        const Proof proof = program_.database().why(model_.relations[relation].name, from_oracle(row), {.depth = ~0U});
        INFO(to_string(proof));
        REQUIRE(fact_of(proof.steps.front()) == Fact{relation, row});
        std::set<std::size_t> done;
        check(proof, 0, done);
      }
    return proved_.size();
  }

 private:
  using Fact = std::pair<std::size_t, oracle::Row>;

  [[nodiscard]] Fact fact_of(const Proof::Step& step) const {
    const auto relation = std::ranges::find(model_.relations, step.relation, &oracle::Relation::name);
    return {relation - model_.relations.begin(), to_oracle(step.values)};
  }

  void check(const Proof& proof, std::size_t number, std::set<std::size_t>& done) {
    const Proof::Step& step = proof.steps.at(number);
    if (step.relation.empty() || done.contains(number)) return;
    const Fact fact = fact_of(step);
    if (!ancestors_.insert(fact).second) FAIL(step.text << " stands beneath itself");
    oracle::Solution premises(solution_.size());
    for (const std::size_t premise : step.premises) {
      check(proof, premise, done);
      if (proof.steps[premise].relation.empty()) continue;
      const auto [relation, row] = fact_of(proof.steps[premise]);
      premises[relation].insert(row);
    }
    if (!follows(step, fact, premises)) FAIL(step.text << " does not follow");
    ancestors_.erase(fact);
    done.insert(number);
    proved_.insert(fact);
  }

  [[nodiscard]] bool follows(const Proof::Step& step, const Fact& fact, const oracle::Solution& premises) const {
    const auto& [relation, row] = fact;
    if (step.reason == Reason::Given) return std::ranges::count(model_.relations[relation].facts, row) > 0;
    if (step.reason == Reason::Equivalence)
      return model_.relations[relation].is_equivalence && connect(premises[relation], row[0], row[1]);
    const oracle::Rule* const rule = step.reason == Reason::Rule ? program_.rule_at(step.rule.line) : nullptr;
    return rule != nullptr && oracle::derives(model_, solution_, *rule, premises, relation, row);
  }

  static bool connect(const oracle::Rows& links, const oracle::Value& from, const oracle::Value& to) {
    std::set<oracle::Value> reached;
    for (std::size_t pass = 0; pass < links.size(); ++pass)
      for (const oracle::Row& link : links)
        if (std::ranges::any_of(link, [&](const auto& end) { return end == from || reached.contains(end); }))
          reached.insert(link.begin(), link.end());
    return reached.contains(to);
  }

  ChangingProgram& program_;
  oracle::Program model_;
  oracle::Solution solution_;
  std::set<Fact> ancestors_;
  std::set<Fact> proved_;
};

std::size_t check_proofs(std::uint64_t seed, Device device, bool has_demand) {
  constexpr int kRuns = 7;
  const planner::Tuning rederiving{.rows_worth_updating = 0, .patience = std::numeric_limits<double>::infinity()};
  const oracle::Program whole = oracle::generate_program(seed);
  if (has_entangled_aggregates(oracle::print_program(whole, seed))) return 0;
  ChangingProgram program(whole, seed, {.device = device, .threads = 1}, has_demand);
  std::size_t steps = 0;
  for (int run = 0; run < kRuns; ++run) {
    if (run > 0) program.change();
    const oracle::Program model = program.model();
    const std::optional<oracle::Solution> solution = oracle::solve(model, kRowBudget / 8);
    if (!solution) break;
    INFO("seed " << seed << ", run " << run << "\n" << oracle::print_program(model, seed));
    REQUIRE(program.database().run({.tuning = &rederiving}).status == Status::Converged);
    if (run == 0 || run == kRuns - 1) steps += Checker(program, model, *solution).check_all();
  }
  return steps;
}

void check_all_proofs(Device device) {
  const Seeds seeds = seeds_to_play(device == Device::Gpu ? 6 : 30);
  std::size_t steps = 0;
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    steps += check_proofs(seed, device, false);
    if (seed % 2 == 0) check_proofs(seed, device, true);
  }
  CHECK(steps > 50 * (seeds.last - seeds.first));
}

TEST_CASE("every row of a random program has a sound proof, before and after updates", "[proofs]") {
  check_all_proofs(Device::Cpu);
}

TEST_CASE("every row of a random program has a sound proof on the GPU", "[proofs][gpu]") {
  skip_without_gpu();
  check_all_proofs(Device::Gpu);
}

}  // namespace
}  // namespace warplog::test
