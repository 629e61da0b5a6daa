#pragma once

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/format.hpp"

namespace warplog::runtime {

/// There must be a column.
[[nodiscard]] std::vector<frontend::Value> sort_by_content(std::span<const frontend::Value> values,
                                                           std::span<const frontend::Column> columns,
                                                           const Dictionary& dictionary);

/// Gives the rows of `source` in the order of their content, which for records is not that of their numbers.
[[nodiscard]] RowSource order_by_content(RowSource source, const frontend::Relation& relation,
                                         const Dictionary& dictionary);

}  // namespace warplog::runtime
