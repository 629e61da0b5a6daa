#pragma once

#include <cstdint>
#include <optional>

#include "tests/oracle/model.hpp"

namespace warplog::oracle {

/// Applies every rule to all rows, by nested loops, until nothing changes. Gives up after looking at `row_budget` rows.
[[nodiscard]] std::optional<Solution> solve(const Program& program, std::uint64_t row_budget);

}  // namespace warplog::oracle
