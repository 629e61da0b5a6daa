// Between an application's values and the engine's.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/io/dictionary.hpp"
#include "warplog/value.hpp"

namespace warplog::runtime {

[[nodiscard]] std::vector<Column> describe(std::span<const frontend::Column> columns, const Dictionary& dictionary);

/// Appends a row's values. Throws InputError, whose message is led by the column.
void encode(const Row& row, std::span<const frontend::Column> columns, Dictionary& dictionary,
            std::vector<frontend::Value>& values);

/// Throws OutputError for a value that is nested too deep, or that a cast has made up.
[[nodiscard]] warplog::Value decode(frontend::Value value, const frontend::Column& column,
                                    const Dictionary& dictionary);
[[nodiscard]] warplog::Value decode_number(frontend::Value value, frontend::Kind kind);

}  // namespace warplog::runtime
