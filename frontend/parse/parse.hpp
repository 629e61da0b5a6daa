// Text to syntax tree. ANTLR goes no further than this folder.
#pragma once

#include "frontend/reporter.hpp"
#include "frontend/source_manager.hpp"
#include "frontend/syntax.hpp"

namespace warplog::frontend {

/// Adds the statements of a text to `tree`. One with a syntax error is reported and left out.
void parse(Span text, SourceManager& sources, Reporter& reporter, syntax::Tree& tree);

}  // namespace warplog::frontend
