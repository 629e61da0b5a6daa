#include "runtime/functions/answer_cache.hpp"

#include <algorithm>
#include <utility>

namespace warplog::runtime {

AnswerCache::Value AnswerCache::answer(std::span<const Value> arguments, const std::function<Value()>& compute) {
  const std::size_t width = arguments.size() + 1;
  const std::size_t entry = index_.intern(
      hash_values(arguments),
      [&](std::size_t at) { return std::ranges::equal(arguments, std::span(entries_).subspan(at * width, width - 1)); },
      [&] {
        const Value value = compute();
        entries_.insert(entries_.end(), arguments.begin(), arguments.end());
        entries_.push_back(value);
        is_used_.push_back(true);
      });
  is_used_[entry] = true;
  return entries_[entry * width + arguments.size()];
}

void AnswerCache::sweep(const EntryTest& is_valid) {
  constexpr std::size_t kMostBytesUnused = std::size_t{128} << 20;
  const bool keeps_unused = bytes() < kMostBytesUnused;
  AnswerCache kept;
  for (std::size_t at = 0; at < is_used_.size(); ++at) {
    const std::size_t width = entries_.size() / is_used_.size();
    const auto entry = std::span<const Value>(entries_).subspan(at * width, width);
    if ((keeps_unused || is_used_[at]) && is_valid(entry))
      kept.answer(entry.first(width - 1), [&] { return entry.back(); });
  }
  kept.is_used_.flip();
  *this = std::move(kept);
}

std::size_t AnswerCache::bytes() const {
  constexpr std::size_t kIndexBytesPerEntry = 16;
  return entries_.size() * sizeof(Value) + index_.size() * kIndexBytesPerEntry;
}

}  // namespace warplog::runtime
