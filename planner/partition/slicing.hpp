// Cuts a stratum that is too large for a device into slices, by ranges of one key.
#pragma once

#include <functional>
#include <optional>

#include "planner/partition/reads.hpp"
#include "planner/rewrite/identifiers.hpp"

namespace warplog::planner {

struct Slicing {
  /// The stratum's pivot. Without one it is not recursive, and several slices may derive a row.
  KeyColumns own;
  KeyColumns inputs;  ///< A slice reads only its own rows of these.
};

/// None if every way would leave over half of `room` to inputs that each slice reads whole. With no room, any will do.
std::optional<Slicing> choose_slicing(const Stratum& stratum, const Schema& schema, Statistics& statistics,
                                      const std::function<u64(RelationId)>& bytes_of, u64 room);

/// The columns that the keys come from, or go to.
std::set<ColumnRef> columns_with_keys(const Stratum& stratum, const Slicing& slicing, const Schema& schema);

/// The stratum for the keys whose bits lie in the range.
Stratum slice_of(Stratum stratum, const Slicing& slicing, const Schema& schema, Range keys);

}  // namespace warplog::planner
