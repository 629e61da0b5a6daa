#include "runtime/text_order.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "support/parallel.hpp"

namespace warplog::runtime {
namespace {

constexpr std::size_t kKeyBytes = 7;

/// Seven bytes of `text` from `depth` on, then how many of them exist, so that keys order as their texts do.
std::uint64_t sort_key(std::string_view text, std::size_t depth) {
  const std::string_view piece = text.substr(depth, kKeyBytes);
  std::uint64_t key = piece.size();
  for (std::size_t i = 0; i < piece.size(); ++i) {
    key |= std::uint64_t{static_cast<unsigned char>(piece[i])} << (8 * (kKeyBytes - i));
  }
  return key;
}

struct SortEntry {
  std::uint64_t key = 0;
  std::size_t symbol = 0;
};

/// Entries whose texts agree in their first `depth` bytes.
struct Tie {
  std::span<SortEntry> entries;
  std::size_t depth = 0;
};

/// Names in real facts share long prefixes, which comparing whole texts would read again and again. This sorts by a few
/// bytes at a time, held beside the number, and goes deeper only among those that tie.
void sort_entries(std::span<SortEntry> entries, std::span<const std::string_view> texts) {
  for (std::vector<Tie> ties{{entries, 0}}; !ties.empty();) {
    auto [rest, depth] = ties.back();
    ties.pop_back();
    for (SortEntry& entry : rest) entry.key = sort_key(texts[entry.symbol], depth);
    if (!std::ranges::is_sorted(rest, {}, &SortEntry::key)) std::ranges::sort(rest, {}, &SortEntry::key);
    while (!rest.empty()) {
      std::size_t equal = 1;
      while (equal < rest.size() && rest[equal].key == rest[0].key) ++equal;
      if (equal > 1) ties.push_back({rest.first(equal), depth + kKeyBytes});
      rest = rest.subspan(equal);
    }
  }
}

}  // namespace

// A sample sort. Each part is small enough for its texts to stay in a cache.
void sort_by_text(std::vector<std::size_t>& numbers, std::span<const std::string_view> texts, unsigned threads) {
  constexpr std::size_t kPart = 4096;
  std::vector<std::string_view> splitters;
  for (std::size_t at = kPart; at < numbers.size(); at += kPart) splitters.push_back(texts[numbers[at]]);
  std::ranges::sort(splitters);

  std::vector<std::uint32_t> parts(numbers.size());
  in_parallel(threads, numbers.size(), kPart, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at)
      parts[at] =
          static_cast<std::uint32_t>(std::ranges::upper_bound(splitters, texts[numbers[at]]) - splitters.begin());
  });
  std::vector<std::size_t> starts(splitters.size() + 2);
  for (const std::uint32_t part : parts) ++starts[part];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<SortEntry> entries(numbers.size());
  for (std::size_t at = numbers.size(); at-- > 0;) entries[--starts[parts[at]]].symbol = numbers[at];

  in_parallel(threads, splitters.size() + 1, 1, [&](std::size_t part, std::size_t /*end*/) {
    sort_entries(std::span(entries).subspan(starts[part], starts[part + 1] - starts[part]), texts);
  });
  std::ranges::transform(entries, numbers.begin(), &SortEntry::symbol);
}

}  // namespace warplog::runtime
