#pragma once

#include <optional>

#include "planner/rule.hpp"

namespace warplog::planner {

/// If the sequence is written as `range(a, a + n)`: n.
std::optional<Term> distance_between(const Rule& rule, const Sequence& sequence);
/// If it is the same for every binding.
std::optional<u64> constant_length(const Rule& rule, const Sequence& sequence);

/// Makes a sequence that may be long wait for the atoms, unless one is looked up by something computed from it. Where
/// an atom has its result, the comparisons that it implies are added, so that the atom can be searched.
void await_atoms(Rule& rule);

}  // namespace warplog::planner
