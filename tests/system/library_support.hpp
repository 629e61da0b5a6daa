#pragma once

#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "tests/system/support.hpp"
#include "warplog/warplog.hpp"

namespace warplog::test {

using Table = std::vector<Row>;

inline constexpr const char* kClosure = R"(.decl edge(x: number, y: number)
.decl path(x: number, y: number)
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z).
)";

/// Skips the running test unless there is one.
inline Device gpu() {
  skip_without_gpu();
  return Device::Gpu;
}

inline Table rows_of(const Rows& rows) {
  Table table;
  for (const Row& row : rows) table.push_back(row);
  return table;
}

/// The edges 0 → 1 → … → length.
inline Table chain(int length) {
  Table edges;
  for (int node = 0; node < length; ++node) edges.push_back({node, node + 1});
  return edges;
}

inline Receipt converge(Database& database) {
  Receipt receipt = database.run();
  INFO(receipt.message);
  REQUIRE(receipt.status == Status::Converged);
  return receipt;
}

inline Database closure_of_chain(int length, Device device) {
  Database database(kClosure, {.device = device});
  database.insert("edge", chain(length));
  converge(database);
  return database;
}

}  // namespace warplog::test
