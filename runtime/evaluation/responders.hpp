#pragma once

#include "runtime/evaluation/context.hpp"

namespace warplog::runtime {

/// Answers the new requests in a relation. Only functions are worked out on the host. An aggregate's body is a stratum
/// of its own, which adds to `report`. Returns false if that failed; the context's evaluation then says why.
bool answer_requests(RunContext& context, RelationId memo, StratumReport& report);

}  // namespace warplog::runtime
