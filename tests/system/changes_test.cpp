// What an update costs, what it says that it changed, and transactions.
#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <limits>
#include <string>
#include <thread>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

constexpr int kLength = 10;

/// Separate chains of `kLength` edges.
Table chains(int count) {
  Table edges;
  for (int node = 0; node < count * (kLength + 1); ++node)
    if (node % (kLength + 1) != kLength) edges.push_back({node, node + 1});
  return edges;
}

std::uint64_t work_of(const Receipt& receipt) {
  std::uint64_t work = 0;
  for (const auto& rule : receipt.profile.value().rules) work += rule.work;
  return work;
}

void check_costs(Device device) {
  const std::string reader = GENERATE(
      "out(0, n) :- n = count : path(_, _).", "out(x, n) :- edge(x, _), n = count : path(x, _).",
      "out(0, n) :- n = sum y - x : { path(x, y), x % 2 = 0 }.", "out(0, n) :- n = max y : path(_, y).",
      "out(x, n) :- path(_, x), n = min y : path(y, x).", "out(0, n) :- n = count : { path(x, y), edge(y, z) }.",
      "out(x, y) :- edge(x, _), y = x + 5, !path(x, y).", "out(x, 0) :- path(x, _), !path(_, x).");
  INFO(reader);
  const std::string source = kClosure + (".decl out(x: number, n: number)\n" + reader);
  // A GPU has so many workers that it would try each node sooner than build an index.
  const planner::Tuning tuning{
      .rows_worth_updating = 0, .patience = std::numeric_limits<double>::infinity(), .cheap_probes = 0};
  Database database(source, {.device = device});
  Table edges = chains(1500);
  database.insert("edge", edges);
  converge(database);
  for (int chain = 0; chain < 6; ++chain) {
    const int node = chain * (kLength + 1) + 4;
    if (chain % 3 == 2) {
      database.insert("edge", {edges.emplace_back(Row{node, node - 2 * (kLength + 1)})});
    } else {
      database.remove("edge", {{node, node + 1}});
      std::erase(edges, Row{node, node + 1});
    }
    const Receipt receipt = database.run({.profile = true, .tuning = &tuning});
    for (const Receipt::Stratum& stratum : receipt.strata) CHECK(stratum.updated);
    CHECK(work_of(receipt) < database["path"].size() / 4);
  }
  Database fresh(source, {.device = Device::Cpu});
  fresh.insert("edge", edges);
  converge(fresh);
  for (const char* name : {"path", "out"}) CHECK((rows_of(database[name].rows()) == rows_of(fresh[name].rows())));
}

TEST_CASE("a small change under a negation or an aggregate has little to do", "[changes]") { check_costs(Device::Cpu); }
TEST_CASE("a small change has little to do on the GPU", "[changes][gpu]") { check_costs(gpu()); }

TEST_CASE("a relation with every row that its ranges allow can lose them and get them back", "[changes]") {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const planner::Tuning tuning{.rows_worth_updating = 0, .patience = kEndless, .removed_share = kEndless};
  Database database(".decl e(x: number, y: number) .decl out(x: number) out(x) :- e(x, _).", {.device = Device::Cpu});
  database.insert("e", {{6, 0}, {7, 0}});
  converge(database);
  for (int step = 0; step < 40; ++step) {
    database.remove("e", {{7, step}});
    database.insert("e", {{7, step + 1}});
    REQUIRE(database.run({.tuning = &tuning}).status == Status::Converged);
    CHECK(database["out"].added().empty());
    CHECK(database["out"].removed().empty());
  }
  CHECK(rows_of(database["out"].rows()) == Table{{6}, {7}});
}

TEST_CASE("a run tells its net difference", "[changes]") {
  Database database = closure_of_chain(2, Device::Cpu);
  const Relation path = database["path"];
  CHECK(path.added().size() == 3);
  CHECK(path.removed().empty());

  database.remove("edge", {{0, 1}});
  database.insert("edge", {{0, 2}, {2, 3}});
  CHECK_THROWS_AS(path.added(), NotReadyError);
  converge(database);
  CHECK(rows_of(path.added()) == Table{{0, 3}, {1, 3}, {2, 3}});
  CHECK(rows_of(path.removed()) == Table{{0, 1}});

  converge(database);
  CHECK(path.added().empty());
  database.add(".demand path");
  converge(database);
  CHECK_THROWS_AS(path.removed(), UsageError);
}

void check_transactions(Device device) {
  Database database = closure_of_chain(2, device);
  database.insert("edge", {{2, 3}});
  converge(database);
  const Table before = rows_of(database["path"].rows());
  const auto change = [&] {
    database.insert("edge", {{0, 1}, {7, 8}});
    database.remove("edge", {{1, 2}});
    database.add(".decl n(x: number) n(0). n(x + 1) :- n(x).");
  };

  SECTION("one that is dropped") {
    const Transaction transaction = database.transaction();
    change();
    CHECK_THROWS_AS(database.transaction(), UsageError);
  }
  SECTION("one that does not converge") {
    Transaction transaction = database.transaction();
    change();
    CHECK(transaction.commit({.max_iterations = 100}).status == Status::IterationLimit);
    CHECK_THROWS_AS(transaction.roll_back(), UsageError);
  }
  SECTION("one that has no memory") {
    Transaction transaction = database.transaction();
    change();
    CHECK(transaction.commit({.memory_limit = 1}).status == Status::MemoryLimit);
  }
  CHECK(rows_of(database["path"].rows()) == before);
  CHECK(rows_of(database["path"].added()) == Table{{0, 3}, {1, 3}, {2, 3}});
  CHECK(rows_of(database["edge"].rows()) == chain(3));
  CHECK_THROWS_AS(database["n"], NameError);
}

TEST_CASE("a transaction that fails leaves all as it was", "[changes]") { check_transactions(Device::Cpu); }
TEST_CASE("a transaction that fails on the GPU leaves all as it was", "[changes][gpu]") { check_transactions(gpu()); }

TEST_CASE("other threads see only what transactions have committed", "[changes]") {
  Database database = closure_of_chain(3, Device::Cpu);
  std::atomic<int> strange = 0;
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) try {
        strange += database["path"].size() == 6 ? 0 : 1;
      } catch (const NotReadyError&) {
        ++strange;
      }
  });
  for (int first = 0; first < 30; ++first) {
    Transaction transaction = database.transaction();
    database.remove("edge", {{first, first + 1}});
    database.insert("edge", {{first + 3, first + 4}});
    REQUIRE(transaction.commit().status == Status::Converged);
  }
  CHECK(strange == 0);
}

}  // namespace
}  // namespace warplog::test
