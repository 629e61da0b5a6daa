#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

struct Rows {
  std::vector<frontend::Value> values;  ///< Row after row.
  std::uint64_t count = 0;              ///< The values cannot tell it for a relation with no columns.
};

/// Reads a row from each line. As in Soufflé, nothing is quoted and fields past the last column are ignored. A
/// byte-order mark and CR LF line ends change nothing. Throws InputError.
[[nodiscard]] Rows read_facts(const std::filesystem::path& file, const frontend::Relation& relation,
                              std::string_view delimiter, SymbolTable& symbols);

}  // namespace warplog::runtime
