#pragma once

#include <optional>

#include "planner/schema.hpp"

namespace warplog::planner {

/// The aggregation as one rule that folds each binding straight into the answer in `memo`. None if the order of the
/// bindings matters, or they must be stored to be told apart, or the rule would itself have to wait for answers.
std::optional<Rule> folding_rule(const Aggregation& aggregation, RelationId memo);

}  // namespace warplog::planner
