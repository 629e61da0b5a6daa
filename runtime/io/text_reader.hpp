#pragma once

#include <string_view>

#include "runtime/io/format.hpp"
#include "runtime/io/input_bytes.hpp"

namespace warplog::runtime {

/// Reads all of a fact file's text, which messages call `origin`. Throws InputError.
[[nodiscard]] Warnings read_text(const InputBytes& bytes, std::string_view origin, const frontend::Relation& relation,
                                 const Dialect& dialect, unsigned threads, Dictionary& dictionary, const RowSink& sink);

}  // namespace warplog::runtime
