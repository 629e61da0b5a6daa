// Transitive closures that are written `r(a, c) :- r(a, b), r(b, c).` cost a binding for each path's every cut. With s
// for what the other rules give, r is also the least relation with `r :- s.` and `r(a, c) :- r(a, b), s(b, c).`
#pragma once

#include <optional>
#include <span>

#include "planner/stratum.hpp"

namespace warplog::planner {

class ScheduleBuilder;

/// Places in a list of one relation's rules.
struct Closure {
  std::size_t transitive = 0;
  std::optional<std::size_t> symmetric;  ///< If the relation is binary, it is then an equivalence on its elements.
  bool has_other_recursion = false;
};

/// None if it is not symmetric and another rule reads it, as then its steps would be most of it.
std::optional<Closure> find_closure(std::span<const frontend::Rule* const> rules);

/// Adds the facts of `id` and the rules that do not close it, for its steps or, if it is kept as an equivalence, for
/// itself.
void add_other_rules(RelationId id, RelationId head, const Closure& closure, Stratum& stratum,
                     ScheduleBuilder& builder);
/// Adds a stratum for s, and returns it.
RelationId add_steps(RelationId id, const Closure& closure, ScheduleBuilder& builder);
/// The two rules that read s.
std::vector<frontend::Rule> linear_rules(RelationId id, const Closure& closure, RelationId steps,
                                         ScheduleBuilder& builder);

bool reads_its_head(const frontend::Rule& rule);
/// Whether it counts rounds or bindings.
bool sees_order(const frontend::Rule& rule);
/// Whether the component's rows are its least model, whichever round derives which.
bool is_plain_fixpoint(const frontend::Program& program, std::span<const RelationId> component,
                       std::span<const std::vector<const frontend::Rule*>> rules_by_head);

std::vector<std::vector<const frontend::Rule*>> rules_by_head(const frontend::Program& program);

}  // namespace warplog::planner
