#pragma once

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/format.hpp"

namespace warplog::runtime {

/// There must be a column.
[[nodiscard]] std::vector<frontend::Value> sort_by_content(std::span<const frontend::Value> values,
                                                           std::span<const frontend::Column> columns,
                                                           const Dictionary& dictionary);

/// What `read_by_content` takes for each row that it holds.
[[nodiscard]] std::size_t sorting_bytes_per_row(std::size_t arity);

/// Gives the distinct rows of `source` in the order of their content, which for records is not that of their numbers.
/// It holds at most `capacity` rows, which must be 2 or more, and reads the source as often as that takes.
void read_by_content(const RowSource& source, std::span<const frontend::Column> columns, const Dictionary& dictionary,
                     std::size_t capacity, const RowSink& sink);

}  // namespace warplog::runtime
