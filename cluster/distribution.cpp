#include "cluster/distribution.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warplog::cluster {

std::vector<Range> Distribution::stored_ranges(std::vector<Range> ranges, unsigned ranks) const {
  if (!numbers_locally || ranges[column].empty()) return ranges;
  Range& range = ranges[column];
  const Value in_block = (Value{1} << block_bits) - 1;
  const relational::HashPartitioning by = partitioning(ranks);
  range = range.low < 0 ? Range{0, INT64_MAX}
                        : Range{by.place(range.low).local & ~in_block, by.place(range.high).local | in_block};
  return ranges;
}

std::vector<Range> Distribution::value_ranges(std::vector<Range> ranges, unsigned ranks) const {
  if (!numbers_locally || ranges[column].empty()) return ranges;
  Range& range = ranges[column];
  const Value group_size = Value{ranks} << block_bits;
  const Value first_group = std::max<Value>(range.low, 0) >> block_bits;
  const Value last_group = range.high >> block_bits;
  range = last_group >= INT64_MAX / group_size ? Range::all()
                                               : Range{first_group * group_size, (last_group + 1) * group_size - 1};
  return ranges;
}

std::string to_string(const Distribution& distribution) {
  using enum Distribution::Kind;
  if (distribution.kind == OnFirst) return "on rank 0";
  if (distribution.kind == OnAll) return "copied to all ranks";
  if (distribution.kind == Scattered) return "as it was read";
  std::string text = fmt::format("split by column {}", distribution.column + 1);
  if (distribution.numbers_locally) text += ", under local numbers";
  if (const std::size_t heavy = distribution.heavy_keys.size(); heavy > 0)
    text += fmt::format(", with {} heavy {} {}", heavy, heavy == 1 ? "key" : "keys",
                        distribution.copies_heavy_keys ? "copied" : "spread");
  return text;
}

}  // namespace warplog::cluster
