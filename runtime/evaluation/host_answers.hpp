// Answers the requests that need the host: calls, users' aggregates and the joins of lattices.
#pragma once

#include <vector>

#include "runtime/evaluation/context.hpp"

namespace warplog::runtime {

// Each returns an answer for each request, which is incomplete if the run has been interrupted.

std::vector<relational::Answer> answer_calls(RunContext& context, const frontend::Call& call,
                                             relational::RowsView requests);

/// The aggregation's bindings must have been derived.
std::vector<relational::Answer> fold_with_functor(RunContext& context, const planner::Aggregation& aggregation,
                                                  relational::RowsView requests);

std::vector<relational::Answer> join_lattice_values(RunContext& context, const planner::LatticeJoin& join,
                                                    RelationId memo, relational::RowsView requests);

}  // namespace warplog::runtime
