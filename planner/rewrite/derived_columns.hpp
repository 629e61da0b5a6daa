#pragma once

#include <vector>

#include "planner/schema.hpp"

namespace warplog::planner {

/// An index finds rows by their columns only. Where a rule may have to find an atom's rows by an expression of them, or
/// by a field of a record, the atom is replaced by a relation that has those as columns. That comes from a stratum of
/// its own or, if the atom's relation still grows, from one more rule of this one.
void derive_columns(Rule& rule, Stratum& stratum, Schema& schema, std::vector<Stratum>& earlier);

}  // namespace warplog::planner
