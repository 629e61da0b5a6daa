// Which access path each shape of rule gets. That the paths give the right rows is for the random programs.

#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// The plan of rules for `r`, over two relations of 5,000 pairs.
std::string plan_for(const std::string& rules, const std::string& qualifier = "") {
  return plan_of(".decl a, b(x: number, y: number) .decl r(x: number, y: number) " + qualifier + "\n" + rules,
                 {{"a", chain(5000)}, {"b", chain(5000)}});
}

TEST_CASE("comparisons bound a search") {
  const std::string plan = plan_for("r(x, u) :- a(x, _), b(u, _), x < u, u - x < 9.");
  CHECK_THAT(plan, ContainsSubstring("\nsearch ") && ContainsSubstring("(ordered, value)"));
  CHECK_THAT(plan, !ContainsSubstring("expand"));
}

TEST_CASE("a recursion searches the intervals that hold its point") {
  CHECK_THAT(plan_for("r(1, 1). r(2 * x, y) :- r(x, _), a(low, y), low <= x, x < y."),
             ContainsSubstring("index a(least, ordered)") || ContainsSubstring("index a(ordered, greatest)"));
}

TEST_CASE("short runs are read whole") {
  CHECK_THAT(plan_for("r(x, u) :- a(x, y), b(y, u), x < u."), !ContainsSubstring("search"));
}

TEST_CASE("a test for existence stops at its first match") {
  CHECK_THAT(plan_for("r(x, y) :- a(x, y), b(u, _), u != x."), ContainsSubstring("until the first match\n"));
}

TEST_CASE("tests for existence come after what the head needs, and each stops by itself") {
  const std::string plan = plan_of(R"(.decl a, b, c(x: number, y: number) .decl r(x: number)
    r(x) :- b(u, _), c(v, _), a(x, _), u != x, v != x.)",
                                   {{"a", chain(3000)}, {"b", chain(2000)}, {"c", chain(2000)}});
  CHECK_THAT(plan, ContainsSubstring("scan a(x, _)\nuntil the first match\n"));
  CHECK_THAT(plan, ContainsSubstring("\nmatch\nuntil the first match\n"));
}

TEST_CASE("a test for existence does not call a function for all pairs") {
  const auto backend = runtime::open_cpu(1);
  Engine engine(*backend, R"(.decl a(x: number, y: number) .decl s(x: symbol) .decl r(x: symbol) .output r
    s(to_string(x + 1000)) :- a(x, _).
    r(x) :- s(x), s(y), strlen(cat(x, y)) = 8.)");
  engine.give("a", chain(2000));
  // All pairs would make four million symbols.
  CHECK(engine.run().peak_bytes < (u64{64} << 20));
  CHECK(engine.size("r") == 2000);
}

TEST_CASE("an aggregate under a bound is one search") {
  CHECK_THAT(plan_for("r(x, n) :- a(x, _), n = sum v : { b(u, v), u < x }."),
             ContainsSubstring("= the sum of #2 in b by () where #1 < x\n"));
  CHECK_THAT(plan_for("r(x, n) :- a(x, _), n = count : { b(u, _), u < x }."),
             ContainsSubstring("= the count of b by () where #1 < x\n"));
}

TEST_CASE("a key that is an expression is solved or indexed") {
  CHECK_THAT(plan_for("r(0, 0). r(n, y) :- a(n, y), r(n - 1, _)."), ContainsSubstring("expand a(n, y) by (n)"));
  CHECK_THAT(plan_for("r(0, 0). r(n, y) :- a(n, y), r(n / 2, _)."), ContainsSubstring("expand a for line 2("));
}

TEST_CASE("a growing relation is indexed by a field of its records") {
  const std::string plan = plan_of(R"(.type Pair = [left: number, right: number]
    .decl a(x: number, y: number) .decl pair(p: Pair) .decl r(x: number)
    r(0).
    pair([x, y]) :- r(x), a(x, y).
    r(y) :- pair(p), p = [x, y], r(x).)",
                                   {{"a", chain(100)}});
  CHECK_THAT(plan, ContainsSubstring("scan delta r(x)\nexpand old pair for line 5("));
  CHECK_THAT(plan, ContainsSubstring("relation r: 101 rows"));
}

TEST_CASE("a delta that gives no key is looked up") {
  const std::string plan = plan_of(R"(.decl a, b(x: number, y: number) .decl r(x: number, y: number)
    r(x, 0) :- a(x, _).
    r(y, n + 1) :- b(k, _), a(y, _), r(x, n), x = y / 2 + k, n < 3.)",
                                   {{"a", chain(5000)}, {"b", chain(1)}});
  CHECK_THAT(plan, ContainsSubstring("expand delta r(x, n) by (x)"));
}

TEST_CASE("of several bounds, a search takes those that leave the fewest rows") {
  const std::string plan = plan_of(R"(.decl a(x: number, y: number) .decl span(id: number, from: number, to: number)
    .decl r(x: number, y: number)
    span(x * 7919 % 5000, x, x + 3) :- a(x, _).
    r(i, j) :- span(i, from, to), span(j, start, end), i < j, from < end, start < to.)",
                                   {{"a", chain(5000)}});
  CHECK_THAT(plan, ContainsSubstring("index span(value, "));
}

TEST_CASE("a range whose value is known is a test") {
  CHECK_THAT(plan_for("r(x, y) :- a(x, y), x = range(0, 1000000, 3)."),
             ContainsSubstring("filter x in range(0, 1000000, 3)\n"));
}

TEST_CASE("subsumption by a total order keeps one row for each key") {
  CHECK_THAT(plan_for("r(x % 2, y) :- a(x, y). r(k, y) <= r(k, z) :- z < y.", "btree_delete"),
             ContainsSubstring("index r(key, chosen)"));
}

TEST_CASE("calls for all pairs take bounded memory") {
  constexpr Value kRows = 1000;
  const auto peak_with = [&](u64 requests_to_keep, u64 memory_limit = ~u64{0}) {
    const auto backend = runtime::open_cpu(1);
    backend->pool().set_limit(memory_limit);
    Engine engine(*backend, R"(.decl a(x: number, y: number) .decl s(x: symbol) .decl r(x: symbol, y: symbol) .output r
      s(to_string(x + 1000)) :- a(x, _).
      r(x, y) :- s(x), s(y), contains(x, y).)");
    engine.give("a", chain(kRows));
    const u64 peak = engine.run({.tuning = {.requests_to_keep = requests_to_keep}}).peak_bytes;
    CHECK(engine.size("r") == kRows);
    return peak;
  };
  const u64 bounded = peak_with(10'000);
  const u64 unbounded = peak_with(kRows * kRows);
  CHECK(4 * bounded < unbounded);
  CHECK(peak_with(kRows * kRows, unbounded / 4) <= unbounded / 4);
}

}  // namespace
}  // namespace warplog::test
