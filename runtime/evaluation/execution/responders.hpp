#pragma once

#include "runtime/evaluation/execution/executor.hpp"

namespace warplog::runtime {

/// Answers the new requests of a memo between launches. An aggregate's body is then a stratum of its own, which adds to
/// `report`. Returns false if that failed; the evaluation then says why.
bool answer_requests(Executor& executor, RelationId memo, StratumReport& report);

}  // namespace warplog::runtime
