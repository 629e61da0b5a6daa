// The bindings that a program takes, which unlike its time are the same on every machine, grow as its job does.

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <string>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

std::uint64_t work_of(const std::string& rules, int length) {
  Database database(".decl a, b(x: number, y: number) .decl r(x: number, y: number) btree_delete .output r\n" + rules,
                    {.device = Device::Cpu, .threads = 1});
  Table chain;
  for (int node = 0; node < length; ++node) chain.push_back({node, node + 1});
  database.insert("a", chain);
  database.insert("b", chain);
  const Profile profile = database.run({.profile = true}).profile.value();
  std::uint64_t work = 0;
  for (const Profile::Rule& rule : profile.rules) work += rule.work;
  return work;
}

void check_near_linear(std::initializer_list<const char*> programs) {
  for (const char* rules : programs) {
    INFO(rules);
    // Quadratic work would grow 16-fold.
    CHECK(work_of(rules, 8000) < 8 * work_of(rules, 2000));
  }
}

TEST_CASE("tests for existence take linear work", "[growth]") {
  check_near_linear({"r(x, y) :- a(x, y), b(u, _), u != x.", "r(x, y) :- a(x, y), b(u, _), u > x, b(_, v), v < x."});
}

TEST_CASE("bounds take linear work", "[growth]") {
  check_near_linear({"r(x, u) :- a(x, _), b(u, _), x < u, u - x < 4.", "r(x, u) :- a(x, _), b(u, v), u <= x, x <= v.",
                     "r(x, n) :- a(x, _), n = sum v : { b(u, v), u < x }.",
                     "r(x, n) :- a(x, _), n = min u : { b(u, _), u > x }."});
}

TEST_CASE("rows that subsumption has removed are not visited in every round", "[growth]") {
  check_near_linear({"r(0, 0). r(y, x) :- r(x, _), a(x, y). r(u, _) <= r(v, _) :- u < v.",
                     "r(0, 0). r(-y, y) :- r(_, x), a(x, y). r(s, t) <= r(u, v) :- u <= s, t <= v.",
                     "r(0, 0). r(y, x) :- r(x, _), a(x, y). r(u, _) <= r(v, _) :- u + 20 < v."});
}

TEST_CASE("a plan made again in the middle of a subsumption still searches", "[growth]") {
  const char* const rules = R"(r(x % 5, x * 7919 % 100003) :- a(x, _).
    r(u, s) <= r(u, t) :- s < t.
    r(u, _) <= r(v, _) :- u < v.)";
  // The size decides at which point the budget runs out.
  for (int length = 2000; length <= 20'000; length += 2000) CHECK(work_of(rules, length) / length < 400);
}

}  // namespace
}  // namespace warplog::test
