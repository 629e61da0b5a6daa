#pragma once

#include "runtime/io/format.hpp"
#include "runtime/io/text_buffer.hpp"

namespace warplog::runtime {

/// How much memory writing as many values can put to use.
[[nodiscard]] std::size_t useful_buffer_bytes(std::uint64_t values, unsigned threads);

/// Formats on the destination's threads, within its `buffer_bytes`. Returns whether the lines read back as the same
/// rows.
bool write_lines(const RowSource& rows, const frontend::Relation& relation, const Dialect& dialect,
                 const Dictionary& dictionary, const Destination& destination, const TextBuffer::Writer& write);

}  // namespace warplog::runtime
