#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// How rules that only look for examples may differ from a program's.
struct SearchLimits {
  std::optional<u64> enough;     ///< They may stop once they have derived this many rows.
  bool forgives_errors = false;  ///< A division by zero only drops its binding.
};

/// Relations and rules beyond the program's, in a copy of its schema. They go with it. Only one may live at a time.
class Scratch {
 public:
  explicit Scratch(Executor& executor)
      : executor_(executor), catalog_(executor.catalog), original_(catalog_.schema()), schema_(original_) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { catalog_.set_schema(original_); }  // NOLINT(bugprone-exception-escape): it only shortens lists.

  /// The catalog must be told of what is added to it.
  [[nodiscard]] planner::Schema& schema() { return schema_; }

  /// A relation for a stratum to derive.
  RelationId add(planner::Signature signature);
  /// One with the columns of another, and named after it.
  RelationId add_like(RelationId model, const std::string& adjective, std::optional<u64> size_limit = std::nullopt);
  /// The same with rows. It is a list if the other is.
  RelationId adopt(RelationId model, const std::string& adjective, std::unique_ptr<StoredRelation> rows);
  RelationId add_list(std::string name, std::vector<frontend::Kind> columns, std::span<const Value> values, u64 count);

  /// The rules are as the front end makes them, and none reads the head. Its own stratum is the last.
  std::vector<planner::Stratum> lower(RelationId head, std::vector<planner::Rule> rules);
  /// Adds the rules to the stratum, and returns the strata that they need before it.
  std::vector<planner::Stratum> lower(std::vector<planner::Rule> rules, planner::Stratum& stratum,
                                      const planner::Tuning& tuning);
  /// Returns whether they converged. If not, the executor's evaluation says why.
  bool derive(std::span<const planner::Stratum> strata);
  bool derive(RelationId head, std::vector<planner::Rule> rules, const SearchLimits& limits);

 private:
  Executor& executor_;
  Catalog& catalog_;
  const planner::Schema& original_;
  planner::Schema schema_;
};

}  // namespace warplog::runtime
