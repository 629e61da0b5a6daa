#pragma once

#include <cstdint>
#include <optional>

#include "tests/oracle/model.hpp"

namespace warplog::oracle {

struct Outcome {
  enum class Status : std::uint8_t { Converged, Oscillates, GaveUp };

  Status status = Status::GaveUp;
  /// The solution or, if it oscillates, the rows that come and go in a component that returns to an earlier state.
  Solution rows;
};

/// Applies every rule to all rows, by nested loops, until nothing changes. A component that iterates starts without
/// even its facts, and has in each round those and what its rules derive from the last round's rows. Gives up after
/// looking at `row_budget` rows, or after 100 rounds of such a component.
[[nodiscard]] Outcome evaluate_program(const Program& program, std::uint64_t row_budget);

/// The solution, if that converges.
[[nodiscard]] std::optional<Solution> solve(const Program& program, std::uint64_t row_budget);

/// Whether the rule derives the row when its own atoms match only the premises. Negations and aggregates read the
/// solution.
[[nodiscard]] bool derives(const Program& program, const Solution& solution, const Rule& rule, const Solution& premises,
                           std::size_t relation, const Row& row);

}  // namespace warplog::oracle
