// What Soufflé's conveniences come down to. Each function has the file of its name.
#pragma once

#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// Declares the relations of a program that declares none, with the types that its facts and rules suggest.
void infer_declarations(syntax::Scope& program);

/// Warns of relations and variables that look like slips, and runs the next two checks. Needs resolved atoms.
void check_usage(Unit& unit);

/// A `.plan` has no effect, but must fit its rule.
void check_plans(const Unit& unit);

/// Refuses what Soufflé cannot inline.
void check_inlining(const Unit& unit);

/// Puts the rules of `inline` relations in the place of their atoms: always where a rule cannot bind its own variables,
/// and otherwise where that makes few rules. Needs types.
void inline_relations(Unit& unit);

}  // namespace warplog::frontend
