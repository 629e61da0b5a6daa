// Runs programs on an evaluator, with facts from memory.
#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <memory>
#include <regex>
#include <string>
#include <vector>

#include "frontend/compile.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/evaluation/evaluator.hpp"

namespace warplog::test {

using relational::u64;
using relational::Value;

inline std::unique_ptr<relational::Backend> gpu_or_skip() {
  try {
    return runtime::open_gpu();
  } catch (const relational::DeviceUnavailable& reason) {
    SKIP(reason.what());
  }
  return nullptr;
}

class Engine {
 public:
  Engine(relational::Backend& backend, const std::string& source, bool outputs_only = true)
      : Engine(backend, source, runtime::Shortcuts::all(outputs_only)) {}
  Engine(relational::Backend& backend, const std::string& source, const runtime::Shortcuts& shortcuts,
         unsigned host_threads = 1)
      : program_(compile(source)),
        symbols_(program_.symbols),
        records_(program_.records),
        functions_(symbols_, records_),
        evaluator_(program_, symbols_, records_, functions_, backend, shortcuts, host_threads) {}

  void give(const std::string& name, const std::vector<Value>& values) {
    evaluator_.give(id(name), values, values.size() / program_.relations[id(name)].columns.size());
  }

  void withdraw(const std::string& name, const std::vector<Value>& row) {
    evaluator_.withdraw(id(name), [&](runtime::FactList& list) { list.append(row, 1); });
  }

  runtime::Evaluation run(const runtime::EvaluationOptions& options = {}) { return evaluator_.run(options); }
  [[nodiscard]] u64 size(const std::string& name) { return evaluator_.size(id(name)); }

  std::vector<Value> rows(const std::string& name) {
    std::vector<Value> all;
    evaluator_.query([&](runtime::QueryContext& context) {
      context.read_sorted(context.rows_of(id(name)),
                          [&](auto values, u64) { all.insert(all.end(), values.begin(), values.end()); });
    });
    return all;
  }

 private:
  static frontend::Program compile(const std::string& source) {
    frontend::Compilation compilation = frontend::compile_text(source, "test.dl");
    if (!compilation.program) FAIL(frontend::render(compilation.diagnostics.front()));
    return std::move(*compilation.program);
  }

  [[nodiscard]] frontend::RelationId id(const std::string& name) const {
    const auto found = std::ranges::find(program_.relations, name, &frontend::Relation::name);
    REQUIRE(found != program_.relations.end());
    return static_cast<frontend::RelationId>(found - program_.relations.begin());
  }

  frontend::Program program_;
  runtime::SymbolTable symbols_;
  runtime::RecordTable records_;
  runtime::HostFunctions functions_;
  runtime::Evaluator evaluator_;
};

/// The last stratum's plan, without its estimates or indentation.
inline std::string plan_of(const std::string& source, const std::map<std::string, std::vector<Value>>& facts,
                           const planner::Tuning& tuning = {}) {
  const auto backend = runtime::open_cpu(1);
  Engine engine(*backend, source);
  for (const auto& [name, values] : facts) engine.give(name, values);
  const std::string plan = engine.run({.describe_plans = true, .tuning = tuning}).strata.back().plan;
  return std::regex_replace(plan, std::regex("  ~.*|  +"), "");
}

/// The edges 0 → 1 → … → length, with every number multiplied by `spacing`.
inline std::vector<Value> chain(Value length, Value spacing = 1) {
  std::vector<Value> edges;
  for (Value node = 0; node < length; ++node) edges.insert(edges.end(), {node * spacing, (node + 1) * spacing});
  return edges;
}

inline constexpr const char* kClosure = R"(
  .decl edge(x: number, y: number)  .decl path(x: number, y: number)
  path(x, y) :- edge(x, y).
  path(x, z) :- path(x, y), edge(y, z).
)";

}  // namespace warplog::test
