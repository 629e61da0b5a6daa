#pragma once

#include <span>

#include "relational/portable.hpp"

namespace warplog::cpu {

/// ORs the tiles with these numbers into `sum`, with the widest vectors that the processor has.
void merge_tiles(relational::u64* sum, const relational::u64* tiles, std::span<const relational::u32> rows);

}  // namespace warplog::cpu
