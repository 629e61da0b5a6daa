// A pivot is a column for each relation of a stratum, whose value every rule carries from its body to its head
// unchanged. Rows with different values there need nothing of each other.
#pragma once

#include <optional>

#include "planner/partition/reads.hpp"

namespace warplog::planner {

/// The one term that the rule has in these columns, in its head and in all that it reads. It is a wildcard if the rule
/// names none of them, or only one, in an atom that it joins. None if the terms differ.
std::optional<Term> key_of(const Rule& rule, const KeyColumns& columns, const Schema& schema);

/// Whether every rule has such a term.
bool is_keyed_by(const Stratum& stratum, const KeyColumns& columns, const Schema& schema);

std::vector<KeyColumns> find_pivots(const Stratum& stratum, const Schema& schema);

}  // namespace warplog::planner
