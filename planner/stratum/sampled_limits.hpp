// Tries limits on the samples, to tell which of them rule out the most rows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/stratum/search.hpp"

namespace warplog::planner {

/// For each row of the atom's sample, a bit for each of 64 bindings: whether the pair meets a limit.
using PassingPairs = std::vector<u64>;

/// One for each limit. None if a limit needs what the samples do not tell, such as a call's result or the order of
/// symbols.
std::optional<std::vector<PassingPairs>> try_limits(std::span<const Limit> limits, const Rule& rule, const Atom& atom,
                                                    const Bindings& bindings, Statistics& statistics);

}  // namespace warplog::planner
