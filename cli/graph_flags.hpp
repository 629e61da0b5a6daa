#pragma once

#include <string>

#include "warplog/graph_flags.hpp"

namespace warplog::cli {

/// Of names with commas between them. Throws std::invalid_argument, which lists the known ones.
[[nodiscard]] GraphFlags parse_graph_flags(const std::string& list);

}  // namespace warplog::cli
