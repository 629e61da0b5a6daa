#include <catch2/catch_test_macros.hpp>
#include <map>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

struct Recorder : DebugListener {
  bool on_rows(const DebugEvent& event) override {
    Table& rows = heard[{std::string(event.relation), event.round}] = rows_of(event.rows());
    CHECK(event.tensor.shape == std::array<std::int64_t, 2>{std::ssize(rows), 2});
    last = event.tensor;
    return event.round < failing_round;
  }

  std::map<std::pair<std::string, std::uint64_t>, Table> heard;
  TensorView last;
  std::uint64_t failing_round = 100;
};

void check_listener(Device device) {
  Database database(kClosure, {.device = device});
  const auto recorder = std::make_shared<Recorder>();
  CHECK(recorder->interface_info().kind == "DebugListener");
  database.set_debug_listener(recorder);
  database.set_debug_state("path", true);
  CHECK(database.debug_state("path"));
  CHECK_FALSE(database.debug_state("edge"));
  database.insert("edge", chain(3));
  converge(database);
  CHECK(recorder->heard == decltype(recorder->heard){{{"path", 0}, {{0, 1}, {1, 2}, {2, 3}}},
                                                     {{"path", 1}, {{0, 2}, {1, 3}}},
                                                     {{"path", 2}, {{0, 3}}}});
  CHECK(recorder->last.location == (device == Device::Gpu ? Location::Device : Location::Host));
  CHECK((recorder->last.stream != nullptr) == (device == Device::Gpu));

  recorder->heard.clear();
  recorder->failing_round = 1;
  database.insert("edge", {{-1, 0}});
  CHECK(database.run().status == Status::ListenerFailed);
  CHECK(recorder->heard == decltype(recorder->heard){{{"path", 0}, {{-1, 0}}}, {{"path", 1}, {{-1, 1}}}});

  recorder->heard.clear();
  database.set_debug_state("path", false);
  database.insert("edge", chain(60));
  CHECK(converge(database).launches < 10);
  CHECK(recorder->heard.empty());
  CHECK(database["path"].size() == 61 * 62 / 2);
}

TEST_CASE("the listener hears each round of a watched relation", "[listener]") { check_listener(Device::Cpu); }
TEST_CASE("the listener hears each round on the GPU", "[listener][gpu]") { check_listener(gpu()); }

TEST_CASE("the listener hears no row that its own round subsumes, and the pairs of classes", "[listener]") {
  Database database(R"(.decl best(x: number, cost: number) btree_delete  .decl same(x: number, y: number) eqrel
    best(1, 5). best(1, 3). best(x, c) <= best(x, d) :- d < c.  same(x, c) :- best(x, c).)",
                    {.device = Device::Cpu});
  const auto recorder = std::make_shared<Recorder>();
  database.set_debug_listener(recorder);
  for (const char* const name : {"best", "same"}) database.set_debug_state(name, true);
  converge(database);
  CHECK(recorder->heard.at({"best", 0}) == Table{{1, 3}});
  CHECK(recorder->heard.at({"same", 0}).size() == 4);
}

}  // namespace
}  // namespace warplog::test
