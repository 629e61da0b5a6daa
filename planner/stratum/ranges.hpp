// Bounds the values that a stratum can derive, so that its relations can be stored narrowly.
//
// The bounds hold for values that rules only copy. For computed ones they are guesses, which a receipt corrects.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "planner/schema.hpp"
#include "planner/stratum/statistics.hpp"

namespace warplog::planner {

using RangesOfRelations = std::map<RelationId, std::vector<Range>>;

/// By VariableId. Unless the rule `repeats`, and so could widen them for ever, sums and differences get their true
/// bounds.
std::vector<Range> variable_ranges(const Rule& rule,
                                   const std::function<const std::vector<Range>&(RelationId)>& ranges_of,
                                   bool repeats = true);

/// `at_least` has an entry for each of the stratum's relations, which the result covers.
RangesOfRelations infer_ranges(const Stratum& stratum, RangesOfRelations at_least, Statistics& statistics);

/// A range that covers both, with room to spare on each side where `wanted` lies beyond `present`.
Range widen(Range present, Range wanted);

/// Leaves a little room for values that later facts may bring, as far as that costs no bit.
Range with_headroom(Range range);

}  // namespace warplog::planner
