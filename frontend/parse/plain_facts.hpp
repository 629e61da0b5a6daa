// A short cut past ANTLR for the facts that generated programs hold by the million.
#pragma once

#include <cstdint>
#include <string_view>

#include "frontend/reporter.hpp"
#include "frontend/syntax.hpp"

namespace warplog::frontend {

/// Reads facts from the start of `text`, which lies at `offset`, and gives the number of bytes that they take.
///
/// It takes only decimal numbers and strings with no escapes, and only for a relation that has a table in `scope`
/// already. The grammar has thus approved the name, and judges all that is not plainly right.
[[nodiscard]] std::size_t read_plain_facts(std::string_view text, std::uint32_t offset, syntax::Scope& scope,
                                           SymbolPool& symbols, Reporter& reporter);

}  // namespace warplog::frontend
