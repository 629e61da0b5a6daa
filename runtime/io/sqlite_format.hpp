#pragma once

#include "runtime/io/format.hpp"

namespace warplog::runtime {

/// For relations of one or more numbers and symbols.
extern const Format kSqlite;

}  // namespace warplog::runtime
