#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "planner/schema.hpp"

namespace warplog::cluster {

/// Whether a row may come a round later than it does in one process. That could change the result where rows
/// can die, or rules ask for the round's number.
[[nodiscard]] bool may_take_longer(const planner::Stratum& stratum, const planner::Schema& schema, bool limits_rounds);

/// Why the stratum has to run on one rank, as in "uses autoinc", if it has.
[[nodiscard]] std::optional<std::string_view> find_obstacle(const planner::Stratum& stratum,
                                                            const planner::Schema& schema, bool limits_rounds);

/// For each of the rule's records, whether it may be a new one: nothing binds it but its fields.
[[nodiscard]] std::vector<bool> find_constructions(const planner::Rule& rule);

}  // namespace warplog::cluster
