#pragma once

#include <optional>
#include <span>

#include "runtime/evaluation/query_context.hpp"
#include "runtime/io/dictionary.hpp"
#include "warplog/rows.hpp"

namespace warplog::runtime {

/// Sorts the rows if need be, keeps no more than `limit`, and copies the symbols and records that they refer to.
[[nodiscard]] warplog::Rows make_rows(Fetched fetched, std::span<const frontend::Column> columns,
                                      const Dictionary& dictionary, std::optional<u64> limit = std::nullopt,
                                      Order order = {});

}  // namespace warplog::runtime
