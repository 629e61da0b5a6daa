// The values of Arrow's arrays as numbers. Nothing is rounded.
#pragma once

#include <nanoarrow/nanoarrow.h>

#include <cstdint>

#include "frontend/program.hpp"

namespace warplog::runtime {

/// Whether the type holds strings or bytes instead.
[[nodiscard]] bool is_text(ArrowType type);

/// A value that is not null, for a numeric column. A date is its days since 1970, any other time its microseconds, and
/// a decimal its unscaled value. Throws BadFact.
[[nodiscard]] frontend::Value number_at(const ArrowSchemaView& type, const ArrowArrayView& array, std::int64_t index,
                                        frontend::Kind kind);

}  // namespace warplog::runtime
