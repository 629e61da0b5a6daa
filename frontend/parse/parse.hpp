// Text to syntax tree. ANTLR goes no further than this folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "frontend/reporter.hpp"
#include "frontend/source_manager.hpp"
#include "frontend/syntax.hpp"

namespace warplog::frontend {

/// The statements of a text and of the files that it `.include`s. One with a syntax error is reported and left out.
/// `whole`, if given, gets one text with the same statements, and with line markers for their positions.
[[nodiscard]] syntax::Tree parse(Span text, const std::vector<std::filesystem::path>& include_directories,
                                 SourceManager& sources, Reporter& reporter, std::string* whole = nullptr);

/// A text that is one rule's body, perhaps between `?-` and a full stop.
[[nodiscard]] std::optional<syntax::Condition> parse_query(Span text, syntax::Tree& tree, SourceManager& sources,
                                                           Reporter& reporter);

}  // namespace warplog::frontend
