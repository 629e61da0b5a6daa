#pragma once

#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// Answers the new requests of a memo between launches. An aggregate's body is then a stratum of its own, which adds to
/// `report`. Returns false if that was left at `most_rows`, or failed; the evaluation then says why.
bool answer_requests(Executor& executor, RelationId memo, StratumReport& report, u64 most_rows);

/// Folds an aggregation's bindings, which have been derived, into answers that start as zeros. It is no user's.
void fold_bindings(Catalog& catalog, const planner::Aggregation& aggregation,
                   relational::VectorView<relational::Answer> answers);

}  // namespace warplog::runtime
