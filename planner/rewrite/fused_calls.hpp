#pragma once

#include "planner/schema.hpp"

namespace warplog::planner {

/// Where a built-in function's result is only an argument of another's, makes the two one request. A rule then runs
/// twice in a round, however deep its calls are nested.
void fuse_calls(Rule& rule, Schema& schema);

}  // namespace warplog::planner
