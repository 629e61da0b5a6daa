// The rules that remove the rows which lose a contest for a key.
#pragma once

#include "planner/strata.hpp"

namespace warplog::planner {

/// For a relation with choice domains: a row that is there stays, and new ones are taken in the order of their content.
Rule choice_rule(const frontend::Program& program, RelationId relation, Schedule& schedule);

/// Keeps each element's least label.
Rule least_label_rule(RelationId labels, const frontend::Position& position);

}  // namespace warplog::planner
