#pragma once

#include <optional>
#include <vector>

#include "planner/stratum/pipeline.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

/// Where some atoms bind nothing that the rest of the rule needs, lets each binding stop at their first match. So does
/// a `min` or a `max` that meets its values in order.
void stop_at_first_match(Pipeline& pipeline, const Tuning& tuning);

/// The variables of other atoms that must be bound for one match of this atom to be enough, if it ever is.
std::optional<std::vector<Term>> inputs_of_existence_test(const Rule& rule, const Atom& atom);

}  // namespace warplog::planner
