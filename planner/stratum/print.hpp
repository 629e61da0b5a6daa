// Plans and layouts as text.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/stratum/layout.hpp"
#include "planner/stratum/plan.hpp"

namespace warplog::planner {

using SymbolText = std::function<std::string_view(Value)>;

std::vector<std::string> describe_stages(const Pipeline& pipeline, const Schema& schema, const SymbolText& symbol_text);

/// Each pipeline under its rule's position, a stage to a line.
std::string to_string(const Plan& plan, const Schema& schema, const SymbolText& symbol_text);

/// Such as `bitmap` or `packed hash`.
std::string_view to_string(relational::TableKind kind);

/// Such as `edge(key, value)`.
std::string to_string(const IndexKey& key, const Schema& schema);

}  // namespace warplog::planner
