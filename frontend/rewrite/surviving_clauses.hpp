#pragma once

#include <vector>

#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// For each of the unit's clauses, whether Soufflé's optimiser leaves its atoms as they are written. It drops the rules
/// that cannot apply or that no output needs, and the atoms that are repeated or stand apart from the rest.
[[nodiscard]] std::vector<bool> surviving_clauses(const Unit& unit);

}  // namespace warplog::frontend
