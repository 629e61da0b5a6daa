// A plan recovers from an estimate that no sample could have got right.

#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>

#include "planner/schedule.hpp"
#include "planner/stratum/join_order.hpp"
#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Every row of `a` has the one key that `b` has many rows for, and hardly any has a key of `c`, whose runs are longer.
std::map<std::string, std::vector<Value>> misleading_facts() {
  constexpr Value kRows = 4000;
  std::map<std::string, std::vector<Value>> facts{{"b", chain(200'000)}, {"c", {1, 1}}};
  for (Value row = 0; row < kRows; ++row) facts["a"].insert(facts["a"].end(), {row, 0});
  for (Value row = 0; row < 200; ++row) facts["b"].insert(facts["b"].end(), {0, -row});
  for (Value row = 0; row < 50 * kRows; ++row) facts["c"].insert(facts["c"].end(), {kRows + row / 10, row});
  return facts;
}

TEST_CASE("counted bindings correct a join order") {
  const std::string program = R"(.decl a, b, c(x: number, y: number) .decl r(x: number, u: number, v: number)
    r(x, u, v) :- a(x, k), b(k, u), c(x, v).)";
  const auto plan_with = [&](double work_worth_counting) {
    return plan_of(program, misleading_facts(), {.work_worth_counting = work_worth_counting});
  };
  const std::string guessed = plan_with(std::numeric_limits<double>::infinity());
  CHECK(guessed.find(" b(k, u)") < guessed.find(" c(x, v)"));
  const std::string corrected = plan_with(256);
  CHECK(corrected.find(" c(x, v)") < corrected.find(" b(k, u)"));
  CHECK_THAT(corrected, ContainsSubstring("relation r: 201 rows"));
}

/// Every relation has 100,000 pairs, and 100 of them for each value of either column.
class UniformPairs final : public planner::Statistics {
 public:
  static constexpr u64 kRows = 100'000;

  u64 rows(planner::RelationId /*relation*/) override { return kRows; }
  double living_share(planner::RelationId /*relation*/) override { return 1; }
  const std::vector<planner::Range>& ranges(planner::RelationId /*relation*/) override { return ranges_; }
  const planner::Sample& sample(planner::RelationId /*relation*/) override { return sample_; }
  bool has_index(const planner::IndexKey& /*key*/) override { return true; }
  bool has_set(planner::RelationId /*relation*/) override { return true; }
  u64 workers() override { return 1; }
  u64 spare_bytes() override { return 0; }

 private:
  static planner::Sample draw() {
    const std::vector<u64> drawn = planner::Sample::choose_rows(kRows);
    std::vector<Value> values;
    for (const u64 row : drawn)
      values.insert(values.end(), {static_cast<Value>(row % 1000), static_cast<Value>(row / 100)});
    return {kRows, 2, drawn.size(), std::move(values)};
  }

  std::vector<planner::Range> ranges_{{0, 999}, {0, 999}};
  planner::Sample sample_ = draw();
};

TEST_CASE("a correction stays within what is possible") {
  const frontend::Program program = frontend::compile_text(R"(.decl a, b, c(x: number, y: number)
    .decl r(x: number, y: number, z: number, w: number)  r(x, y, z, w) :- a(x, y), b(y, z), c(z, w).)",
                                                           "test.dl")
                                        .program.value();
  const planner::Stratum stratum = planner::make_schedule(program, false, {}).strata.back();
  const auto has_joins = [](const planner::Rule& rule) { return rule.body.atoms.size() == 3; };
  const planner::Rule& rule = *std::ranges::find_if(stratum.seed_rules, has_joins);
  UniformPairs statistics;
  const auto last_join = [&](double factor, double counted) {
    const planner::Correction correction{.atoms = planner::atom_bit(1) | planner::atom_bit(2),
                                         .key = {rule.body.atoms[2].terms[0].variable()},
                                         .factor = factor,
                                         .expanded = planner::atom_bit(2),
                                         .matches = counted,
                                         .rows = UniformPairs::kRows};
    planner::Estimate estimate(rule, stratum, statistics, {}, {&correction, 1});
    estimate.join(rule.body.atoms[0]);
    estimate.join(rule.body.atoms[1]);
    return estimate.join(rule.body.atoms[2]);
  };

  SECTION("it is not applied again once the samples have caught up") {
    CHECK(last_join(30, 300).run == 300);
    CHECK(last_join(0.01, 20).run == 20);
  }
  SECTION("a path has no more bindings than the cross product of its ends") {
    const planner::Estimate::Lookup lookup = last_join(500, 50'000);
    CHECK(lookup.probes * lookup.run < 1.01 * UniformPairs::kRows * UniformPairs::kRows);
    CHECK(lookup.run > 500);
  }
}

}  // namespace
}  // namespace warplog::test
