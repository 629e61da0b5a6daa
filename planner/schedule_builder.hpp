#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/rewrite/lowering.hpp"
#include "planner/rewrite/renumbering.hpp"
#include "planner/schedule.hpp"

namespace warplog::planner {

/// A schedule while it is made. Rewrites that need strata of their own declare relations and add rules through it.
class ScheduleBuilder {
 public:
  ScheduleBuilder(const frontend::Program& program, const Tuning& tuning, std::span<const IdentifierClass> renumbered);

  [[nodiscard]] Schema& schema() { return schedule_.schema; }
  [[nodiscard]] std::span<const frontend::Rule* const> rules_of(RelationId id) const { return rules_by_head_[id]; }

  /// The rules that are added next belong to it.
  void begin_component(std::span<const RelationId> component);
  /// Whether that component is a plain fixpoint.
  [[nodiscard]] bool is_plain() const { return is_plain_; }

  RelationId declare_like(RelationId id, const std::string& prefix);
  /// Copies the facts that `id` is given into `head`.
  [[nodiscard]] Rule facts_rule(RelationId id, RelationId head) const;
  /// Adds a stratum for those facts alone, in which they can be looked up. Returns a rule that copies them from there.
  frontend::Rule add_facts(RelationId id);
  void add(Rule rule, Stratum& stratum);
  void finish(Stratum stratum);
  /// For a relation whose stratum is finished: what lists and counts its rows, if it is kept in another form.
  void add_views(RelationId id);

  [[nodiscard]] std::size_t stratum_count() const { return schedule_.strata.size(); }
  /// Takes the strata from `begin` on out of the run.
  void defer(Deferred deferred, std::size_t begin);

  Schedule take() &&;

 private:
  const frontend::Program& program_;
  std::vector<std::vector<const frontend::Rule*>> rules_by_head_;
  Schedule schedule_;
  Lowering lowering_;
  Renumbering renumbering_;
  std::size_t finished_ = 0;  ///< So many strata have their footprints.
  bool is_plain_ = false;
};

}  // namespace warplog::planner
