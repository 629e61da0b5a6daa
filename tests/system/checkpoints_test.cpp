#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <string>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* kProgram = R"(.type Route = [to: symbol, rest: Route]
  .decl road(from: symbol, to: symbol, km: float)
  .decl route(from: symbol, r: Route)
  .decl near(a: symbol, b: symbol) eqrel
  .decl hops(to: symbol, n: number) btree_delete
  .decl exits(from: symbol, n: number)
  .decl busy()
  route(a, [b, nil]) :- road(a, b, _).
  route(a, [b, r]) :- road(a, b, _), route(b, r).
  near(a, b) :- road(a, b, km), km < 2.5.
  hops("a", 0).
  hops(b, n + 1) :- hops(a, n), road(a, b, _).
  hops(x, n) <= hops(x, m) :- m < n.
  exits(a, n) :- road(a, _, _), n = count : road(a, _, _).
  busy() :- exits(_, 2).
)";

Database roads(Device device) {
  Database database(kProgram, {.device = device});
  database.insert("road", {{"a", "b", 1.0}, {"b", "c\t\xff", 2.0}, {"a", "c\t\xff", 9.0}, {"c\t\xff", "", 3.0}});
  converge(database);
  return database;
}

void require_same(const Database& one, const Database& other) {
  for (const Relation& relation : one.relations()) {
    INFO(relation.name());
    REQUIRE(relation.size() == other[relation.name()].size());
    REQUIRE(rows_of(relation.rows()) == rows_of(other[relation.name()].rows()));
  }
}

void check_round_trip(Device writer, Device reader) {
  const ScratchDirectory folder;
  Database original = roads(writer);
  original.checkpoint(folder.path() / "roads");
  Database opened = Database::open(folder.path() / "roads", {.device = reader});
  require_same(original, opened);
  CHECK(opened.why(R"(hops("", 2))").steps.size() == original.why(R"(hops("", 2))").steps.size());
  CHECK(opened.run().launches == 0);
  for (Database* database : {&original, &opened}) {
    database->remove("road", {{"a", "b", 1.0}});
    database->insert("road", {{"new", "a", 0.5}});
    converge(*database);
  }
  require_same(original, opened);
  CHECK(rows_of(opened["route"].removed()) == rows_of(original["route"].removed()));
}

TEST_CASE("an opened checkpoint answers and updates with no run", "[checkpoints]") {
  check_round_trip(Device::Cpu, Device::Cpu);
}

TEST_CASE("a checkpoint opens on either back end", "[checkpoints][gpu]") {
  check_round_trip(gpu(), Device::Cpu);
  check_round_trip(Device::Cpu, gpu());
}

TEST_CASE("a checkpoint keeps many rows, and facts that no run has seen", "[checkpoints]") {
  const ScratchDirectory folder;
  Database database = closure_of_chain(700, Device::Cpu);
  database.checkpoint(folder.path() / "state");
  require_same(database, Database::open(folder.path() / "state", {.device = Device::Cpu}));

  database.remove("edge", {{0, 1}});
  database.checkpoint(folder.path() / "state");
  Database opened = Database::open(folder.path() / "state", {.device = Device::Cpu});
  CHECK_THROWS_AS(opened["path"].size(), NotReadyError);
  converge(opened);
  CHECK(opened["path"].size() == 699 * 700 / 2);
}

TEST_CASE("a functor that is supplied after opening leaves the results", "[checkpoints]") {
  const ScratchDirectory folder;
  const Functor twice = [](const Row& row) { return Value(2 * row[0].as<std::int64_t>()); };
  Database database(".functor twice(x: number): number .decl a, b(x: number) a(1). b(@twice(x)) :- a(x).",
                    {.device = Device::Cpu});
  database.register_functor("twice", twice);
  converge(database);
  database.checkpoint(folder.path() / "state");
  Database opened = Database::open(folder.path() / "state", {.device = Device::Cpu});
  opened.register_functor("twice", twice);
  CHECK(rows_of(opened["b"].rows()) == Table{{2}});
  opened.insert("a", {{5}});
  converge(opened);
  CHECK(rows_of(opened["b"].added()) == Table{{10}});
}

TEST_CASE("a saved folder opens too", "[checkpoints]") {
  const ScratchDirectory folder;
  Database database = roads(Device::Cpu);
  CHECK_THROWS_AS(Database::open(folder.path()), InputError);
  database.save(folder.path());
  require_same(database, Database::open(folder.path(), {.device = Device::Cpu}));
}

TEST_CASE("a damaged or later checkpoint is refused by name", "[checkpoints]") {
  const ScratchDirectory folder;
  roads(Device::Cpu).checkpoint(folder.path() / "state");
  const std::string whole = read_files(folder.path()).at("state");
  const auto open = [&](const std::string& bytes) {
    folder.write("broken", bytes);
    return Database::open(folder.path() / "broken", {.device = Device::Cpu});
  };
  for (std::size_t at = 0; at < whole.size(); at += at < 600 ? 7 : 97) {
    INFO("byte " << at);
    std::string changed = whole;
    changed[at] ^= static_cast<char>(1 << at % 8);
    REQUIRE_THROWS_WITH(open(changed), ContainsSubstring("broken"));
    REQUIRE_THROWS_AS(open(whole.substr(0, at)), InputError);
  }
  CHECK_THROWS_WITH(open(whole + "x"), ContainsSubstring("damaged"));
  std::string later = whole;
  later[later.find('2')] = '3';
  CHECK_THROWS_WITH(open(later), ContainsSubstring("stored format 3"));
}

TEST_CASE("a checkpoint is renamed into place, even where the earlier file has another name", "[checkpoints]") {
  const ScratchDirectory folder;
  folder.write("state", "earlier");
  std::filesystem::create_hard_link(folder.path() / "state", folder.path() / "backup");
  roads(Device::Cpu).checkpoint(folder.path() / "state");
  const Files files = read_files(folder.path());
  CHECK(files.size() == 2);
  CHECK(files.at("backup") == "earlier");
  CHECK_THROWS_AS(roads(Device::Cpu).checkpoint(folder.path() / "missing" / "state"), OutputError);
}

}  // namespace
}  // namespace warplog::test
