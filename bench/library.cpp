// Times updates, queries and proofs on the closure of a graph: bench_library FOLDER [cpu], where FOLDER has edge.facts.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <random>

#include "warplog/warplog.hpp"

namespace {

using warplog::Database;
using warplog::Row;

constexpr const char* kClosure = R"(
  .decl edge(from: number, to: number)  .input edge
  .decl path(from: number, to: number)
  path(x, y) :- edge(x, y).
  path(x, z) :- path(x, y), edge(y, z).)";

double milliseconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void time_run(const std::string& what, Database& database, const std::function<void()>& change) {
  warplog::Receipt receipt;
  const double time = milliseconds([&] {
    change();
    receipt = database.run();
  });
  fmt::print("{:32}{:10.2f} ms{:14} rows{:5} launches, {}\n", what, time, database["path"].size(), receipt.launches,
             !receipt.strata.empty() && receipt.strata.back().updated ? "updated" : "afresh or untouched");
}

void time_query(Database& database, const std::string& text, const std::vector<std::string>& parameters,
                const std::vector<Row>& arguments) {
  const warplog::Query query = database.prepare(text, parameters);
  std::vector<double> times(arguments.size());
  std::size_t rows = 0;
  std::ranges::transform(arguments, times.begin(),
                         [&](const Row& row) { return milliseconds([&] { rows += query.run(row).size(); }); });
  const double first = times.front();
  std::ranges::sort(times);
  fmt::print("{:32}{:10.1f} µs in the median, of {} rows on average; {:.2f} ms at first\n", text,
             1000 * times[times.size() / 2], rows / times.size(), first);
}

void time_all(const std::string& folder, warplog::Device device) {
  Database database(kClosure, {.device = device});
  database.load_inputs(folder);
  time_run("a fresh run", database, [] {});

  const warplog::Rows edges = database["edge"].rows();
  std::mt19937_64 dice(edges.size());
  const auto any_edge = [&] { return edges[dice() % edges.size()]; };
  std::int64_t new_node = database.query("n = max x : { edge(_, x) }").at(0, 0).as<std::int64_t>();
  for (int count = 0; count < 6; ++count) {
    Row edge = any_edge();
    edge[count % 2] = ++new_node;
    time_run(count % 2 == 0 ? "an edge from a new node" : "an edge to a new node", database,
             [&] { database.insert("edge", {edge}); });
  }
  for (int count = 0; count < 8; ++count) {
    const Row edge = any_edge();
    time_run("removing an edge", database, [&] { database.remove("edge", {edge}); });
    time_run("putting it back", database, [&] { database.insert("edge", {edge}); });
  }
  std::vector<Row> many(edges.size() / 10);
  std::ranges::generate(many, any_edge);
  time_run("removing a tenth of the edges", database, [&] { database.remove("edge", many); });
  time_run("putting them back", database, [&] { database.insert("edge", many); });

  std::vector<Row> pairs(1000);
  std::ranges::generate(pairs, [&] { return Row{any_edge()[0], any_edge()[1]}; });
  std::vector<Row> nodes(pairs.size());
  std::ranges::generate(nodes, [&] { return Row{any_edge()[0]}; });
  time_query(database, "path(a, b)", {"a", "b"}, pairs);
  time_query(database, "edge(a, x)", {"a"}, nodes);
  time_query(database, "path(a, x)", {"a"}, nodes);
  time_query(database, "edge(a, x), path(x, b)", {"a", "b"}, pairs);

  const auto far = std::ranges::find_if(pairs, [&](const Row& pair) { return database["path"].contains(pair); });
  if (far == pairs.end()) return;
  for (const std::uint32_t depth : {warplog::WhyOptions{}.depth, ~0U}) {
    std::size_t steps = 0;
    const double time = milliseconds([&] { steps = database.why("path", *far, {.depth = depth}).steps.size(); });
    fmt::print("{:32}{:10.2f} ms{:14} steps\n", depth == ~0U ? "a whole proof" : "a proof", time, steps);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: bench_library FOLDER [cpu]");
  time_all(argv[1], argc > 2 ? warplog::Device::Cpu : warplog::Device::Gpu);
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
