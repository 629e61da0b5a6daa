// Sets of relations that qualifiers and pragmas single out.
#pragma once

#include <string_view>
#include <vector>

#include "frontend/graph.hpp"
#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// By RelationId.
using Marks = std::vector<bool>;

[[nodiscard]] Marks with_qualifier(const Unit& unit, std::string_view qualifier);

/// Those that a pragma lists, with commas between them. `*` stands for all.
[[nodiscard]] Marks listed_in_pragma(const Unit& unit, std::string_view key);

/// Those that are declared `inline`, less those that are excluded, and those that hold other rows than their rules
/// give.
[[nodiscard]] Marks to_inline(const Unit& unit);

/// Which of the marked relations read which. The others have no edges.
[[nodiscard]] Graph dependencies_among(const Unit& unit, const Marks& marks);

}  // namespace warplog::frontend
