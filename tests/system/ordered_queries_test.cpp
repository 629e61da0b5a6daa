// Queries with an order, a limit or a timeout.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <chrono>
#include <compare>
#include <limits>
#include <random>
#include <span>

#include "tests/system/library_support.hpp"

namespace warplog::test {
namespace {

using Keys = std::vector<std::string>;

std::strong_ordering compare(const Value& left, const Value& right) {
  return std::visit(
      [&]<class T>(const T& value) {
        const T& other = std::get<T>(right.variant());
        if constexpr (std::is_same_v<T, Record>) {
          return compare(value.fields.front(), other.fields.front());
        } else if constexpr (std::is_same_v<T, Nil> || std::is_same_v<T, Branch>) {
          return std::strong_ordering::equal;
        } else {
          return std::strong_order(value, other);
        }
      },
      left.variant());
}

/// NaN equals itself here.
bool is_same(const Row& left, const Row& right) {
  return std::ranges::equal(left, right, [](const Value& a, const Value& b) { return std::is_eq(compare(a, b)); });
}

/// The columns are called a, b, c and so on.
Table sorted(Table rows, const Keys& keys) {
  std::ranges::sort(rows, [&](const Row& left, const Row& right) {
    for (const std::string& key : keys) {
      const auto column = static_cast<std::size_t>(key.back() - 'a');
      if (const auto order = compare(left[column], right[column]); std::is_neq(order))
        return std::is_lt(order) != key.starts_with('-');
    }
    return std::is_lt(
        std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(), compare));
  });
  return rows;
}

void check_limits(const Query& query, const Keys& keys, const std::vector<std::uint64_t>& limits) {
  CAPTURE(keys);
  const Table all = sorted(rows_of(query.run()), keys);
  REQUIRE(std::ranges::equal(query.run({}, {.order_by = keys}), all, is_same));
  for (const std::uint64_t limit : limits) {
    CAPTURE(limit);
    const Rows first = query.run({}, {.limit = limit, .order_by = keys});
    REQUIRE(first.total() == all.size());
    REQUIRE(std::ranges::equal(first, std::span(all).first(std::min(limit, all.size())), is_same));
  }
}

void check_orders(Device device) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<double> floats{-kInfinity, -2.5, -0.0,      0.0,
                                   1e-9,       7,    kInfinity, std::numeric_limits<double>::quiet_NaN()};
  for (const int size : {40, 6000}) {
    Database database(
        ".type Box = [text: symbol] .decl t(a: number, b: symbol, c: float, d: unsigned, e: Box, f: number)",
        {.device = device});
    std::mt19937_64 random(size);
    Table facts;
    for (int row = 0; row < size; ++row) {
      facts.push_back({static_cast<int>(random() % 7) - 3, std::to_string(random() % 500),
                       floats[random() % floats.size()], std::uint64_t{random()},
                       Record{{std::to_string(random() % 50)}}, row});
    }
    database.insert("t", facts);
    converge(database);
    const std::vector<std::uint64_t> limits{0, 1, 10, 333, 1400, 3000, 6000, 7000};
    const Query plain = database.prepare("t(a, b, c, d, _, _)");
    for (const Keys& keys : {Keys{}, {"-a"}, {"-b", "a"}, {"c", "-d"}, {"-c", "-b", "c"}, {"d"}, {"-d"}})
      check_limits(plain, keys, limits);
    const Query with_records = database.prepare("t(a, b, c, d, e, f)");
    for (const Keys& keys : {Keys{}, {"-e"}, {"-a", "e", "-f"}, {"-f"}}) check_limits(with_records, keys, limits);
  }
}

TEST_CASE("a limit gives the first rows of any order", "[library][order]") { check_orders(Device::Cpu); }
TEST_CASE("a limit gives the first rows of any order on the GPU", "[library][order][gpu]") { check_orders(gpu()); }

/// Some of these samples give a pivot that comes too early.
void check_samples(Device device) {
  Database database("", {.device = device});
  converge(database);
  for (int factor = 1; factor < 100; ++factor) {
    constexpr int kPrime = 2503;
    const Query query = database.prepare("b = range(0, 2503), a = b * " + std::to_string(factor * 23) + " % 2503");
    for (const std::uint64_t limit : {25, 100, 230}) {
      const Rows rows = query.run({}, {.limit = limit, .order_by = {"-a"}});
      REQUIRE(rows.size() == limit);
      REQUIRE(rows.at(limit - 1, 1) == Value(kPrime - static_cast<int>(limit)));
    }
  }
}

TEST_CASE("the first rows do not depend on the sample", "[library][order]") { check_samples(Device::Cpu); }
TEST_CASE("the first rows do not depend on the sample on the GPU", "[library][order][gpu]") { check_samples(gpu()); }

void check_large_answer(Device device) {
  Database database = closure_of_chain(3000, device);
  const std::uint64_t bytes = database.peak_bytes();
  const Rows last = database.query("path(x, y)", {}, {.limit = 3, .order_by = {"-x", "-y"}});
  CHECK(rows_of(last) == Table{{2999, 3000}, {2998, 3000}, {2998, 2999}});
  // A sort would list each row, in 16 bytes.
  CHECK(database.peak_bytes() - bytes < last.total());

  const QueryOptions two{.limit = 2, .order_by = {"-y"}};
  const Query from = database.prepare("path(x, y)", {"x"});
  for (int again = 0; again < 2; ++again) CHECK(rows_of(from.run({7}, two)) == Table{{3000}, {2999}});
  CHECK(rows_of(database.query("edge(x, a), edge(b, y)", {}, two)) == Table{{0, 1, 2999, 3000}, {1, 2, 2999, 3000}});
  CHECK_THROWS_AS(from.run({7}, {.order_by = {"x"}}), NameError);
}

TEST_CASE("the first of millions of rows are found without a sort", "[library][order]") {
  check_large_answer(Device::Cpu);
}
TEST_CASE("the first of millions of rows on the GPU", "[library][order][gpu]") { check_large_answer(gpu()); }

void check_timeouts(Device device) {
  using namespace std::chrono_literals;
  Database database(R"(.decl a(n: number) .demand a
a(n) :- n = range(0, 3), x = range(n, 1000000000000000), (x bxor n) * 2 = -1.)",
                    {.device = device});
  converge(database);
  CHECK_THROWS_AS(database.query("a(1)", {}, {.timeout = 20ms}), QueryError);
  CHECK_THROWS_WITH(database.query("a(1)", {}, {.timeout = 0s}), "out of time");
  CHECK_THROWS_WITH(database.why("a(1)", {.timeout = 20ms}), "out of time");
  CHECK_THROWS_WITH(database.why_not("a(1)", {{}, 20ms}), "out of time");
  std::stop_source source;
  source.request_stop();
  CHECK_THROWS_WITH(database.query("a(1)", {}, {.stop = source.get_token(), .timeout = 1h}), "cancelled");
  CHECK_THROWS_WITH(database.why_not("a(1)", source.get_token()), "cancelled");
  CHECK(database.query("x = range(0, 3)", {}, {.timeout = 1h}).size() == 3);
}

TEST_CASE("queries and proofs run out of time", "[library][order]") { check_timeouts(Device::Cpu); }
TEST_CASE("queries and proofs run out of time on the GPU", "[library][order][gpu]") { check_timeouts(gpu()); }

}  // namespace
}  // namespace warplog::test
