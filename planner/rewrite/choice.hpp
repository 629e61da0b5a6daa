// The rules that remove the rows which lose a contest for a key.
#pragma once

#include "planner/schema.hpp"

namespace warplog::planner {

/// For a relation with choice domains: a row that is there stays, and new ones are taken by tier and then by content.
Rule choice_rule(const frontend::Program& program, RelationId relation, Schema& schema);

/// Gives the relation's rules tiers in their order, after its facts, as programs write defaults that way.
void assign_tiers(RelationId relation, Stratum& stratum);

/// For a relation with lattices: each key's latest row is the join of all so far, and replaces the others.
Rule latest_join_rule(const frontend::Program& program, RelationId relation);

/// If a relation's only subsumption orders the rows of each key totally, by their one other column: the same as a
/// contest.
std::optional<Rule> champion_rule(const frontend::Rule& subsumption);

/// Keeps each element's first label.
Rule first_label_rule(RelationId labels, const frontend::Position& position);

}  // namespace warplog::planner
