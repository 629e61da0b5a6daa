// One clause of an inline relation, put in the terms of one of its atoms.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "frontend/syntax.hpp"

namespace warplog::frontend {

using Conjunction = std::vector<syntax::Condition>;

/// Holds where any of the conjunctions does.
using Alternatives = std::vector<Conjunction>;

/// What must hold for the clause to derive the atom. `tag` sets its variables apart from all others in the atom's rule.
[[nodiscard]] Conjunction unfold(const syntax::Clause& clause, const syntax::Atom& atom, std::size_t tag);

/// The ways in which an unfolded clause can fail. Nothing if it searches for values that the atom does not give it.
[[nodiscard]] std::optional<Alternatives> negate(Conjunction unfolded, const syntax::Atom& atom);

}  // namespace warplog::frontend
