// What a draft keeps.
#pragma once

#include <memory>
#include <vector>

#include "frontend/compiler.hpp"
#include "frontend/draft.hpp"

namespace warplog::frontend {

struct Draft::State {
  std::shared_ptr<const CompileOptions> options;
  Constants* constants = nullptr;
  SourceManager sources;  ///< The texts in which the tree has a statement.
  /// With the statements of its instances and its inferred declarations. Only its components have facts.
  syntax::Tree tree;
  Program program;  ///< Without facts.

  [[nodiscard]] Compiler compiler() const { return Compiler(*options, constants, sources); }

  /// Enough to check a fact or a query, with the same numbers as in the program.
  [[nodiscard]] syntax::Scope declarations() const;

  /// Puts statements of this draft before those of a newer tree.
  void prepend(syntax::Scope statements, syntax::Tree& newer) const;

  /// For each of the tree's rules, whether the unit has it too. Reports what else the unit has, but for facts.
  [[nodiscard]] std::vector<bool> match_rules(const Unit& unit) const;
};

}  // namespace warplog::frontend
