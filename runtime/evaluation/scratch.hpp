#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/evaluation/context.hpp"

namespace warplog::runtime {

/// How rules that only look for examples may differ from a program's.
struct Leeway {
  std::optional<u64> enough;     ///< They may stop once they have derived this many rows.
  bool forgives_errors = false;  ///< A division by zero only drops its binding.
};

/// Relations and rules beyond the program's, which go with it. Only one may live at a time.
class Scratch {
 public:
  explicit Scratch(RunContext& context)
      : context_(context), first_(static_cast<RelationId>(context.schedule.relations.size())) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();  // NOLINT(bugprone-exception-escape): it only shortens lists.

  /// A relation for a stratum to derive.
  RelationId add(std::string name, std::vector<frontend::Kind> columns);
  /// One with the columns of another, and named after it.
  RelationId add_like(RelationId model, const std::string& adjective);
  /// The same with rows. It is a list if the other is.
  RelationId adopt(RelationId model, const std::string& adjective, std::unique_ptr<Relation> rows);
  RelationId add_list(std::string name, std::vector<frontend::Kind> columns, std::span<const Value> values, u64 count);

  /// These two return whether it converged. If not, the context's evaluation says why.
  bool derive(const planner::Stratum& stratum, StratumReport& report);
  bool derive(RelationId head, std::vector<planner::Rule> rules, const Leeway& leeway);
  /// The rules are as the front end makes them, and none reads the head. Its own stratum is the last.
  std::vector<planner::Stratum> lower(RelationId head, std::vector<planner::Rule> rules);

 private:
  RunContext& context_;
  RelationId first_;
};

}  // namespace warplog::runtime
