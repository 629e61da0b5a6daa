#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "planner/rewrite/update_rules.hpp"
#include "runtime/evaluation/scratch.hpp"

namespace warplog::runtime {

/// Works out by which rows an update has changed relations, and keeps those as scratch relations.
class Changes {
 public:
  Changes(Executor& executor, Scratch& scratch) : executor_(executor), catalog_(executor.catalog), scratch_(scratch) {}

  /// Exact, but for those of given facts, which may have rows that stay.
  [[nodiscard]] const planner::Differences& differences() const { return differences_; }
  /// Whether it differs, or may.
  [[nodiscard]] bool has(RelationId id) const { return differences_.has(id) || is_unknown(id); }
  [[nodiscard]] bool is_unknown(RelationId id) const { return unknown_.contains(id); }

  void note_unknown(RelationId id) { unknown_.insert(id); }
  /// `before` has all that it had, or else all that it has lost. `after` likewise has all that it has, or has gained.
  void note(RelationId id, std::optional<RelationId> before, std::optional<RelationId> after);
  /// For given facts.
  void note_exactly(RelationId id, std::optional<RelationId> lost, std::optional<RelationId> gained);
  /// Works out all that has been noted, together, and drops the scratch relations that it was noted with. Returns
  /// whether that converged.
  bool settle();

  /// A scratch relation like the model, unless there are no rows.
  std::optional<RelationId> adopt(RelationId model, const std::string& adjective, const Tensor<Value>& rows);

 private:
  struct Noted {
    RelationId id = 0;
    std::optional<RelationId> before;
    std::optional<RelationId> after;
  };

  Executor& executor_;
  Catalog& catalog_;
  Scratch& scratch_;
  planner::Differences differences_;
  std::set<RelationId> unknown_;
  std::vector<Noted> noted_;
};

}  // namespace warplog::runtime
