#pragma once

#include <cstdint>
#include <optional>

#include "tests/oracle/model.hpp"

namespace warplog::oracle {

/// Applies every rule to all rows, by nested loops, until nothing changes. Gives up after looking at `row_budget` rows.
[[nodiscard]] std::optional<Solution> solve(const Program& program, std::uint64_t row_budget);

/// Whether the rule derives the row when its own atoms match only the premises. Negations and aggregates read the
/// solution.
[[nodiscard]] bool derives(const Program& program, const Solution& solution, const Rule& rule, const Solution& premises,
                           std::size_t relation, const Row& row);

}  // namespace warplog::oracle
