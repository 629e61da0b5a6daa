// The syntax tree as source text, which parses to the same tree.
#pragma once

#include <string>
#include <vector>

#include "frontend/compile.hpp"
#include "frontend/source_manager.hpp"
#include "frontend/syntax.hpp"

namespace warplog::frontend {

/// One line, without its `.plan`.
[[nodiscard]] std::string write(const syntax::Rule& rule, const SymbolPool& symbols);
[[nodiscard]] std::string write(const syntax::Expression& expression, const SymbolPool& symbols);

/// For a name that no parenthesis follows, and whose last part could thus be taken for a directive.
[[nodiscard]] std::string write(const syntax::Name& name);

/// All but the facts that hold only constants.
[[nodiscard]] std::vector<WrittenRule> write_rules(const syntax::Tree& tree, const SourceManager& sources);

/// A line for each statement but facts, `.input`, components and instances.
[[nodiscard]] std::string write_without_data(const syntax::Tree& tree);

}  // namespace warplog::frontend
