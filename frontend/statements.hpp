// Sorting statements, and moving them from one tree to another.
#pragma once

#include <span>
#include <vector>

#include "frontend/syntax.hpp"

namespace warplog::frontend::syntax {

void append(FactTable& to, FactTable from);
void append(Scope& to, Scope from);

/// Gives the string constants of a scope, which `from` numbers, their numbers in `to`.
void move_symbols(Scope& scope, const SymbolPool& from, SymbolPool& to);

/// Whether it is written as a fact of constants, records and branches, so that it means one row in any program.
[[nodiscard]] bool is_literal_fact(const Atom& head, std::span<const Condition> body);
[[nodiscard]] bool is_literal_fact(const Rule& rule);

/// A place in each statement that is neither a fact nor a rule. Does not look into components.
[[nodiscard]] std::vector<Span> directive_places(const Scope& scope);

/// A place in every statement, at any depth.
[[nodiscard]] std::vector<Span> all_places(const Scope& scope);

}  // namespace warplog::frontend::syntax
