// What Soufflé's conveniences come down to. Each function has the file of its name.
#pragma once

#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

/// Declares the relations of a program that declares none, with the types that its facts and rules suggest.
void infer_declarations(syntax::Scope& program);

/// Declares whatever a fact, a rule or an `.input` fills and nothing has declared.
void declare_heads(Unit& unit);

/// Gives types to the columns of the tree's relations from the `first` on, by what the type checker finds of their
/// uses.
void infer_columns(Unit& unit, std::size_t first);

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
