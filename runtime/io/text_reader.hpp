#pragma once

#include <string_view>

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/transfer.hpp"

namespace warplog::runtime {

/// Reads all of a fact file's text, which messages call `origin`. Throws InputError.
[[nodiscard]] Rows read_text(std::string_view text, std::string_view origin, const frontend::Relation& relation,
                             const Dialect& dialect, Dictionary& dictionary);

}  // namespace warplog::runtime
