#include "cpu/tiles.hpp"

#include <algorithm>
#include <array>

#include "relational/bit_rows.hpp"

namespace warplog::cpu {

namespace {

using relational::kTileWords;
using relational::u64;

// The library would export it if it had a name outside this file.
#ifdef __x86_64__
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
void merge_with_vectors(u64* sum, const u64* tiles, std::span<const relational::u32> rows) {
  // A copy cannot alias the tiles, so it can stay in registers.
  std::array<u64, kTileWords> merged;
  std::copy_n(sum, kTileWords, merged.begin());
  for (const u64 row : rows) {
#pragma GCC unroll 32
    for (u64 word = 0; word < kTileWords; ++word) merged[word] |= tiles[row * kTileWords + word];
  }
  std::ranges::copy(merged, sum);
}

}  // namespace

void merge_tiles(u64* sum, const u64* tiles, std::span<const relational::u32> rows) {
  merge_with_vectors(sum, tiles, rows);
}

}  // namespace warplog::cpu
