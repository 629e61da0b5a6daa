// The library as an application uses it: facts from memory, changes, queries and failures.
#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <numeric>
#include <sstream>
#include <thread>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

void check_updates(Device device) {
  Database database = closure_of_chain(300, device);
  const Relation path = database["path"];
  CHECK(database.run().strata.empty());

  database.insert("edge", {{301, 0}});
  CHECK_THROWS_AS(path.size(), NotReadyError);
  CHECK(database["edge"].size() == 301);
  database.insert("edge", {{299, 302}});
  CHECK(database.remove("edge", {{301, 0}, {7, 7}}) == 1);
  Receipt receipt = converge(database);
  CHECK(receipt.strata.at(0).updated);
  CHECK(receipt.iterations < 5);
  CHECK(path.size() == 300 * 301 / 2 + 300);

  database.remove("edge", {{298, 299}});
  const planner::Tuning patient{.patience = 1000};
  CHECK(database.run({.tuning = &patient}).strata.at(0).updated);
  CHECK(path.size() == 298 * 299 / 2 + 2);
  CHECK(path.contains({0, 298}));
  CHECK_FALSE(path.contains({0, 299}));
  CHECK_FALSE(path.contains({"0", 1}));

  database.add("far(x) :- path(0, x), x > 296. near(x) :- edge(x, _), !far(x).");
  receipt = converge(database);
  CHECK(receipt.strata.size() == 2);
  CHECK(rows_of(database["far"].rows()) == Table{{297}, {298}});
}

TEST_CASE("a change is carried on from, and the rest is left alone", "[library]") { check_updates(Device::Cpu); }
TEST_CASE("a change is carried on from on the GPU", "[library][gpu]") { check_updates(gpu()); }

void check_queries(Device device) {
  Database database = closure_of_chain(3000, device);
  CHECK(rows_of(database.query("path(2997, x)")) == Table{{2998}, {2999}, {3000}});
  CHECK(rows_of(database.query("path(a, x), !edge(a, x)", {{"a", 2997}})) == Table{{2999}, {3000}});
  CHECK(rows_of(database.query("n = count : { path(_, 5) }")) == Table{{5}});
  CHECK(database.query("path(1, 2)").size() == 1);
  CHECK(database.query("path(2, 1)").empty());
  CHECK(database.query("path(x, x)").empty());

  const Query from = database.prepare("path(a, x)", {"a"});
  CHECK(from.columns() == std::vector<Column>{{"x", Type::Number}});
  for (const int start : {0, 1500, 2990, 2990, 3000}) {
    const Rows rows = from.run({start});
    REQUIRE(rows.size() == 3000U - start);
    for (std::size_t at = 0; at < rows.size(); at += 7) REQUIRE(rows[at] == Row{start + 1 + static_cast<int>(at)});
  }
  CHECK(from.run({-5}).empty());
  database.insert("edge", {{3000, 3001}});
  CHECK_THROWS_AS(from.run({0}), NotReadyError);
  converge(database);
  for (int again = 0; again < 2; ++again) CHECK(rows_of(from.run({2999})) == Table{{3000}, {3001}});

  const Rows first = database.query("edge(x, y), x > 0", {}, {.limit = 2});
  CHECK(rows_of(first) == Table{{1, 2}, {2, 3}});
  CHECK(first.total() == 3000);
  CHECK(database["path"].rows(5).size() == 5);

  CHECK_THROWS_AS(from.run({"0"}), InputError);
  CHECK_THROWS_AS(database.query("edge(x, y), 1 / x = y"), QueryError);
  CHECK(from.run({3000}).size() == 1);
}

TEST_CASE("queries", "[library]") { check_queries(Device::Cpu); }
TEST_CASE("queries on the GPU", "[library][gpu]") { check_queries(gpu()); }

void check_values(Device device) {
  Database database(R"(
    .type List = [head: symbol, tail: List]
    .type Shape = Dot {} | Box {side: float, copies: unsigned}
    .decl given(list: List, shape: Shape)
    .decl longer(list: List)
    longer(["new", list]) :- given(list, _).)",
                    {.device = device});
  const Value list = Record{{"a\"), evil(\"", Nil{}}};
  const Table given{{Nil{}, Branch{"Dot"}}, {list, Branch{"Box", {2.5, ~0ULL}}}};
  database.insert("given", {given[1]});
  converge(database);
  // The host numbers its records after those that the rules have made.
  database.insert("given", {given[0], {Record{{"new", list}}, Branch{"Dot"}}});
  database.remove("given", {{Record{{"new", list}}, Branch{"Dot"}}});
  converge(database);

  CHECK(rows_of(database["given"].rows()) == given);
  CHECK(rows_of(database["longer"].rows()) == Table{{Record{{"new", Nil{}}}}, {Record{{"new", list}}}});
  CHECK(rows_of(database.query("given([h, _], $Box(s, _))")) == Table{{list.as<Record>().fields[0], 2.5}});
  CHECK(database.query("longer([_, l])", {{"l", list}}).size() == 1);
  CHECK(to_string(Record{{list, given[1][1], 2.0}}) ==
        R"([["a\"), evil(\"", nil], $Box(2.5, 18446744073709551615), 2.0])");
}

TEST_CASE("records, branches and symbols cross as values", "[library]") { check_values(Device::Cpu); }
TEST_CASE("records, branches and symbols cross to the GPU as values", "[library][gpu]") { check_values(gpu()); }

TEST_CASE("a call that throws changes nothing", "[library]") {
  Database database = closure_of_chain(2, Device::Cpu);
  CHECK_THROWS_WITH(database.insert("edge", {{5, 6}, {7, 2.5}}), ContainsSubstring("edge: row 2: column 2 (y)"));
  CHECK_THROWS_AS(database.insert("edge", {{1}}), InputError);
  CHECK_THROWS_AS(database.remove("edge", {{0, 1}, {~0ULL, 1}}), InputError);
  CHECK_THROWS_WITH(database["paht"], ContainsSubstring("did you mean 'path'"));
  try {
    database.add("edge(8, 9).\nbad(x) :- edge(y, y).");
    FAIL("the rule is not safe");
  } catch (const ProgramError& error) {
    CHECK(error.diagnostics().at(0).line == 2);
  }
  CHECK_THROWS_AS(database["bad"], NameError);
  CHECK(rows_of(database["path"].rows()) == Table{{0, 1}, {0, 2}, {1, 2}});
}

void check_cut_products(Device device) {
  Database database(R"(.decl n(x: number) .decl same(x: number, y: number) eqrel
    n(x) :- x = range(0, 100000). same(0, x) :- n(x).)",
                    {.device = device, .memory_limit = 256 << 20});
  converge(database);
  for (const char* const query : {"n(x), n(y)", "same(x, y)"}) {
    const Rows rows = database.query(query, {}, {.limit = 5});
    CHECK(rows.size() == 5);
    CHECK(rows.total() == 10'000'000'000);
  }
}

TEST_CASE("a product with a limit is counted, not listed", "[library]") { check_cut_products(Device::Cpu); }
TEST_CASE("a product with a limit is counted on the GPU, not listed", "[library][gpu]") { check_cut_products(gpu()); }

TEST_CASE("an added input must exist, even if no output needs it", "[library]") {
  Database database(std::string(kClosure) + ".output path", {.device = Device::Cpu});
  database.add(".decl other(x: number) .input other");
  const ScratchDirectory empty;
  std::istringstream console;
  CHECK_THROWS_AS(database.load_inputs(empty.path(), console, Directives::Latest), InputError);
}

TEST_CASE("what is added within a failed transaction is taken back", "[library]") {
  Database database = closure_of_chain(2, Device::Cpu);
  const auto fail = [&] {
    database.add("edge(2, 3). end(x) :- path(0, x).");
    converge(database);
    CHECK_THROWS_AS(database.remove("edge", {{0, 1}}), UsageError);
    throw std::range_error("no");
  };
  CHECK_THROWS_AS(database.atomically(fail), std::range_error);
  CHECK(database.relations().size() == 2);
  converge(database);
  CHECK(database["path"].size() == 3);
}

void check_limits(Device device) {
  Database database(kClosure, {.device = device, .memory_limit = 32 << 20});
  database.insert("edge", chain(4500));
  CHECK(database.run().status == Status::MemoryLimit);
  CHECK_THROWS_AS(database["path"].size(), NotReadyError);
  CHECK(database["edge"].size() == 4500);
  CHECK(database.run({.max_iterations = 5, .memory_limit = 1 << 30}).status == Status::IterationLimit);
  converge(database);
  CHECK(database["path"].size() == 4500 * 4501 / 2);
}

TEST_CASE("a run that hits a limit can be made again", "[library]") { check_limits(Device::Cpu); }
TEST_CASE("a run that hits a limit on the GPU can be made again", "[library][gpu]") { check_limits(gpu()); }

TEST_CASE("a host function serves as a functor", "[library]") {
  Database database(
      ".functor tag(symbol, number): symbol .decl n(x: number) .decl t(s: symbol) t(@tag(\"n\", x)) :- n(x).",
      {.device = Device::Cpu});
  database.insert("n", {{1}, {2}});
  CHECK_THROWS_AS(database.run(), ProgramError);
  database.register_functor("tag", [&](const Row&) -> Value { return database["n"].size(); });
  CHECK_THROWS_AS(database.run(), UsageError);
  database.register_functor("tag", [](const Row&) { return 1; });
  CHECK_THROWS_WITH(database.run(), ContainsSubstring("the functor tag"));
  database.register_functor("tag", [](const Row& row) { return row[0].as<std::string>() + to_string(row[1]); });
  converge(database);
  CHECK(rows_of(database["t"].rows()) == Table{{"n1"}, {"n2"}});
  CHECK(rows_of(database.query("s = @tag(\"q\", 3)")) == Table{{"q3"}});
}

TEST_CASE("tensors go in, and a snapshot outlives its database", "[library]") {
  std::optional<Database> database(std::in_place, ".decl r(a: unsigned, b: float)", Options{.device = Device::Cpu});
  const std::array<std::int16_t, 4> numbers{3, -1, 4, -2};
  const auto column = [&](int first) {
    return TensorView{&numbers.at(first), Location::Host, DataType::Int16, {2, 1}, {2, 1}};
  };
  CHECK_THROWS_WITH(database->insert_tensors("r", std::array{column(1), column(0)}),
                    ContainsSubstring("row 1: column 1"));
  CHECK_THROWS_AS(database->insert_tensors("r", std::array{column(0)}), InputError);
  database->insert_tensors("r", std::array{column(0), column(1)});
  CHECK(rows_of((*database)["r"].rows()) == Table{{3U, -1.0}, {4U, -2.0}});
  CHECK_THROWS_AS((*database)["r"].tensor(), UsageError);

  const Tensor snapshot = (*database)["r"].tensor(1);
  CHECK(database->remove_tensors("r", std::array{column(0), column(1)}) == 2);
  database.reset();
  REQUIRE(snapshot.view.type == DataType::Float64);
  const auto* const floats = static_cast<const double*>(snapshot.view.data);
  CHECK(std::accumulate(floats, floats + snapshot.view.shape[0], 0.0) == -3);
}

TEST_CASE("a tensor goes from one database to another on the GPU", "[library][gpu]") {
  const Tensor paths = closure_of_chain(40, gpu())["path"].tensor();
  CHECK(paths.view.location == Location::Device);
  Database database(kClosure, {.device = Device::Gpu});
  database.insert_tensors("edge", {&paths.view, 1});
  CHECK(database["edge"].size() == 40 * 41 / 2);
  CHECK_THROWS_AS(Database(kClosure, {.device = Device::Cpu}).insert_tensors("edge", {&paths.view, 1}), InputError);
}

void check_threads(Device device) {
  Database shared = closure_of_chain(50, device);
  std::array<std::uint64_t, 4> sizes{};
  {
    std::vector<std::jthread> threads;
    for (std::uint64_t& size : sizes)
      threads.emplace_back([&] {
        Database own(kClosure, {.device = device, .threads = 2});
        own.insert("edge", chain(100));
        if (own.run().status == Status::Converged)
          size = own["path"].size() + shared.query("path(x, 50), x > 9").size();
      });
  }
  CHECK(std::ranges::count(sizes, 5050 + 40) == 4);
}

TEST_CASE("threads have databases of their own, and share one", "[library]") { check_threads(Device::Cpu); }
TEST_CASE("threads have databases of their own on the GPU, and share one", "[library][gpu]") { check_threads(gpu()); }

}  // namespace
}  // namespace warplog::test
