// What Soufflé's conveniences come down to. Each function has the file of its name.
#pragma once

#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// Warns of relations and variables that look like slips, and checks `.plan` and `inline`. Needs resolved atoms.
void check_usage(Unit& unit);

/// Puts the rules of `inline` relations in the place of their atoms, where those rules cannot stand alone.
void inline_relations(Unit& unit);

}  // namespace warplog::frontend
