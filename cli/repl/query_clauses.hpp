#pragma once

#include <string>

#include "warplog/query.hpp"

namespace warplog::cli {

/// Takes `order by -a, b`, `limit N` and `timeout SECONDS` off the end of a query, whose full stop stays, and sets them
/// in the options. Throws UsageError. No body has such a word before `by` or a number, so none is reserved.
void take_clauses(std::string& query, QueryOptions& options);

}  // namespace warplog::cli
