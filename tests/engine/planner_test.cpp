#include <catch2/matchers/catch_matchers_string.hpp>

#include "planner/stratum/layout.hpp"
#include "planner/stratum/ranges.hpp"
#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using planner::Range;
using planner::TableUse;
using relational::TableKind;

TEST_CASE("a closure scans its delta and looks up the edges") {
  CHECK(plan_of(kClosure, {{"edge", chain(3)}}) == R"(test.dl:3
scan edge(x, y)
emit path(x, y)
test.dl:4
scan delta path(x, y)
expand edge(y, z) by (y), sieved
emit path(x, z)
index edge(key, value): array
relation path: 6 rows of 4 bytes, bitmap
)");
}

TEST_CASE("a non-linear rule has a variant for each delta, and they share indexes") {
  const std::string plan = plan_of(R"(.decl p(x: number, y: number)
    p(x, z) :- p(x, y), p(y, z).
    p(y, z) :- p(x, y), p(x, z), p(z, y).)",
                                   {{"p", chain(3)}});
  CHECK_THAT(plan, ContainsSubstring("scan delta p(x, y)\nexpand p(y, z) by (y), sieved\n"));
  CHECK_THAT(plan, ContainsSubstring("scan delta p(y, z)\nexpand old p(x, y) by (y), sieved\n"));
  CHECK(plan.find("index p(key, value)") == plan.rfind("index p(key, value)"));
}

TEST_CASE("the order of a body does not matter, but the sizes do") {
  const std::string declarations = ".decl a(x: number, y: number) .decl b(x: number, y: number) .decl few(x: number)\n";
  for (const char* body : {"a(x, y), b(y, z), few(z)", "few(z), a(x, y), b(y, z)"}) {
    const std::string plan = plan_of(declarations + ".decl r(x: number) r(x) :- " + body + ".",
                                     {{"a", chain(5000)}, {"b", chain(5000)}, {"few", {7, 8, 9}}});
    CHECK_THAT(plan, ContainsSubstring("scan b(y, z)\nprobe few(z)\n"));
  }
}

TEST_CASE("duplicates go where a variable dies") {
  const std::string plan = plan_of(R"(.decl edge(x: number, y: number) .decl far(x: number, y: number)
    far(x, y) :- edge(x, y).
    far(x, w) :- far(x, y), edge(y, z), edge(z, w).)",
                                   {{"edge", chain(9)}}, {.distinct_work = 0});
  CHECK_THAT(plan, ContainsSubstring("expand edge(y, z) by (y), sieved\ndistinct (x, z)\nexpand edge(z, w) by (z)"));
}

TEST_CASE("an equality becomes a key, and an unused column a probe") {
  const std::string plan = plan_of(R"(.decl a(x: number) .decl b(x: number, y: number) .decl r(x: number)
    r(x) :- a(x), b(y, unused), x = y.
    r(x + 1) :- r(x), b(y, unused), x = y.)",
                                   {{"a", {1}}, {"b", chain(9)}});
  CHECK_THAT(plan, ContainsSubstring("probe b(x, _)\n"));
  CHECK_THAT(plan, ContainsSubstring("index b(key, _): bitmap"));
}

TEST_CASE("a part that shares no variable is decided outside the loop") {
  const std::string plan = plan_of(R"(.decl a(x: number) .decl r(x: number)
    r(0). r(x + 1) :- r(x), x < 3, a(y), a(z), y < z.)",
                                   {{"a", {1, 2}}});
  CHECK_THAT(plan, ContainsSubstring("probe part of line 2()\n"));
  CHECK_THAT(plan, !ContainsSubstring("expand"));
}

TEST_CASE("a cyclic join has a route for each run that may be the shortest") {
  const std::string source = R"(.decl e(x: number, y: number) .decl triangle(x: number, y: number, z: number)
    triangle(x, y, z) :- e(x, y), e(y, z), e(x, z).)";
  const std::vector<Value> edges{1, 2, 2, 3, 1, 3};
  CHECK_THAT(plan_of(source, {{"e", edges}}, {.skewed_work = 0}), ContainsSubstring("the run in e by (x)"));
  CHECK_THAT(plan_of(source, {{"e", edges}}), !ContainsSubstring("the run in e by (x)"));
}

TEST_CASE("rows that cannot repeat get no set") {
  const std::string declarations = ".decl e(x: number, y: number) .decl r(x: number, y: number)\n";
  CHECK_THAT(plan_of(declarations + "r(y, x) :- e(x, y).", {{"e", chain(9)}}), ContainsSubstring("no set"));
  CHECK_THAT(plan_of(declarations + "r(x, x) :- e(x, y).", {{"e", chain(9)}}), ContainsSubstring("bitmap"));
}

TEST_CASE("scattered identifiers are numbered densely, unless a rule looks at their values") {
  const std::vector<Value> edges = chain(9, Value{1} << 50);
  CHECK_THAT(plan_of(kClosure, {{"edge", edges}}), ContainsSubstring("45 rows of 4 bytes, bitmap"));
  CHECK_THAT(plan_of(std::string(kClosure) + "path(x, y) :- edge(x, y), x < y.", {{"edge", edges}}),
             ContainsSubstring("45 rows of 16 bytes"));
}

TEST_CASE("a very long recursive body is planned without a product") {
  constexpr int kAtoms = 60;
  std::string source = ".decl p(x: number, y: number) p(x0, x60) :- p(x0, x1)";
  for (int atom = 1; atom < kAtoms; ++atom) {
    const int link = atom * 7 % kAtoms;
    source += ", p(x" + std::to_string(link) + ", x" + std::to_string(link + 1) + ")";
  }
  const std::string plan = plan_of(source + ".", {{"p", chain(kAtoms)}});
  CHECK_THAT(plan, ContainsSubstring("61 rows"));
  CHECK_THAT(plan, !ContainsSubstring("by ()"));
}

TEST_CASE("columns take as few bits as their ranges need") {
  const auto words = [](const std::vector<Range>& ranges) { return planner::lay_out_rows(ranges).words; };
  CHECK(words({}) == 0);
  CHECK(words({{0, 65535}, {-65536, -1}}) == 1);
  CHECK(words({{0, 65536}, {0, 65535}}) == 2);
  CHECK(words({{INT64_MAX - 1, INT64_MAX}, {5, 5}}) == 1);
  CHECK(words({{0, 1}, Range::all(), {0, 1}}) == 4);
}

TEST_CASE("a set's layout follows from its ranges and its size") {
  const auto kind = [](Range range, u64 rows, u64 room) {
    return planner::lay_out_table(planner::lay_out_rows(std::vector{range, range}).columns, TableUse::Set, rows, room,
                                  {})
        .kind;
  };
  constexpr u64 kPlenty = u64{1} << 40;
  CHECK(kind({0, 100'000}, 1000, kPlenty) == TableKind::PackedHash);
  CHECK(kind({0, 100'000}, 50'000'000, kPlenty) == TableKind::Bitmap);
  CHECK(kind({0, 100'000}, 50'000'000, 1000) == TableKind::PackedHash);
  CHECK(kind({0, Value{1} << 32}, 1000, kPlenty) == TableKind::RowHash);
}

TEST_CASE("a range widens only where it must, and never wraps") {
  CHECK(planner::widen({0, 255}, {3, 256}) == Range{0, 256 * 32});
  CHECK(planner::widen({0, 255}, {-1, 9}).high == 255);
  CHECK(planner::widen({0, 255}, {INT64_MIN + 1, INT64_MAX - 1}) == Range::all());
}

}  // namespace
}  // namespace warplog::test
