#pragma once

#include <string_view>

#include "runtime/io/format.hpp"
#include "runtime/io/input_bytes.hpp"

namespace warplog::runtime {

/// Reads a fact file's text, which messages call `name`. Throws InputError.
[[nodiscard]] Warnings read_text(const InputBytes& bytes, std::string_view name, const frontend::Relation& relation,
                                 const Dialect& dialect, const Origin& origin, Dictionary& dictionary,
                                 const RowSink& sink);

}  // namespace warplog::runtime
