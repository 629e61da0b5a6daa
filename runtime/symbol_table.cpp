#include "runtime/symbol_table.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace warplog::runtime {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 20;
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

}  // namespace

SymbolTable::SymbolTable(std::span<const std::string> seed) {
  for (const std::string& text : seed) intern(text);
}

SymbolTable::Value SymbolTable::intern(std::string_view text) {
  const Value symbol = intern(text, std::hash<std::string_view>{}(text));
  if (pins_interned_) pin(symbol);
  return symbol;
}

SymbolTable::Value SymbolTable::intern(std::string_view text, std::uint64_t hash) {
  const std::size_t number = free_numbers_.empty() ? size() : free_numbers_.back();
  const auto add = [&] {
    if (number == size()) {
      texts_.push_back(store(text));
    } else {
      texts_[number] = store(text);
      free_numbers_.pop_back();
    }
    ++version_;
  };
  return static_cast<Value>(
      index_.intern(hash, [&](std::size_t symbol) { return texts_[symbol] == text; }, add, number));
}

// One thread does this for all that parse, so it reuses their hashes and asks for memory ahead.
std::vector<SymbolTable::Value> SymbolTable::intern_all(const SymbolTable& others) {
  constexpr std::size_t kAhead = 8;
  const std::vector<std::uint32_t> hashes = others.index_.hashes();
  std::vector<Value> numbers(others.size());
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    if (at + kAhead < numbers.size()) index_.prefetch(hashes[at + kAhead]);
    numbers[at] = intern(others.texts_[at], hashes[at]);
  }
  return numbers;
}

bool SymbolTable::has_text(std::string_view text) const {
  return index_.contains(std::hash<std::string_view>{}(text),
                         [&](std::size_t symbol) { return texts_[symbol] == text; });
}

std::string_view SymbolTable::store(std::string_view text) {
  if (room_.size() <= text.size()) {
    const std::size_t bytes = std::max(kBlockBytes, text.size() + 1);
    room_ = {blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(bytes)).get(), bytes};  // NOLINT(*-c-arrays)
  }
  stored_bytes_ += text.size();
  *std::ranges::copy(text, room_.begin()).out = '\0';
  return {std::exchange(room_, room_.subspan(text.size() + 1)).data(), text.size()};
}

void SymbolTable::pin(Value symbol) {
  if (!contains(symbol)) return;
  if (is_pinned_.size() < size()) is_pinned_.resize(2 * size());
  is_pinned_[static_cast<std::size_t>(symbol)] = true;
}

void SymbolTable::keep_order() {
  keeps_order_ = true;
  free_numbers_ = {};
}

void SymbolTable::keep_only(const std::vector<bool>& is_live) {
  const auto stays = [&](std::size_t symbol) {
    return contains(static_cast<Value>(symbol)) &&
           (is_live[symbol] || (symbol < is_pinned_.size() && is_pinned_[symbol]));
  };
  std::size_t count = 0;
  std::size_t live_bytes = 0;
  for (std::size_t symbol = 0; symbol < size(); ++symbol) {
    if (!stays(symbol)) continue;
    ++count;
    live_bytes += texts_[symbol].size();
  }
  if (count == index_.size()) return;

  ++version_;
  index_.erase_if(std::not_fn(stays));
  while (!texts_.empty() && !stays(size() - 1)) texts_.pop_back();
  free_numbers_.clear();
  for (std::size_t symbol = size(); symbol-- > 0;) {
    if (stays(symbol)) continue;
    texts_[symbol] = {kFreed.data(), 0};
    if (!keeps_order_) free_numbers_.push_back(symbol);
  }
  if (stored_bytes_ - live_bytes > live_bytes / 4) compact_texts();
}

void SymbolTable::compact_texts() {
  SymbolTable moved;
  for (const std::string_view text : texts_)
    moved.texts_.push_back(text.data() == kFreed.data() ? text : moved.store(text));
  blocks_ = std::move(moved.blocks_);
  room_ = moved.room_;
  texts_ = std::move(moved.texts_);
  stored_bytes_ = moved.stored_bytes_;
}

// Names in real facts share long prefixes, which comparing whole texts would read again and again. This sorts by a few
// bytes at a time, held beside the symbol, and goes deeper only among those that tie.
std::vector<SymbolTable::Value> SymbolTable::ranks() const {
  std::vector<SortEntry> entries;
  entries.reserve(index_.size());
  for (std::size_t symbol = 0; symbol < size(); ++symbol)
    if (contains(static_cast<Value>(symbol))) entries.push_back({.symbol = symbol});

  for (std::vector<Tie> ties{{entries, 0}}; !ties.empty();) {
    auto [rest, depth] = ties.back();
    ties.pop_back();
    for (SortEntry& entry : rest) entry.key = sort_key(texts_[entry.symbol], depth);
    if (!std::ranges::is_sorted(rest, {}, &SortEntry::key)) std::ranges::sort(rest, {}, &SortEntry::key);
    while (!rest.empty()) {
      std::size_t equal = 1;
      while (equal < rest.size() && rest[equal].key == rest[0].key) ++equal;
      if (equal > 1) ties.push_back({rest.first(equal), depth + kKeyBytes});
      rest = rest.subspan(equal);
    }
  }

  std::vector<Value> rank_of(size());
  Value rank = 0;
  for (const SortEntry& entry : entries) rank_of[entry.symbol] = rank++;
  return rank_of;
}

}  // namespace warplog::runtime
