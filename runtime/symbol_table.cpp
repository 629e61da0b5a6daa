#include "runtime/symbol_table.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/text_order.hpp"

namespace warplog::runtime {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 20;

}  // namespace

SymbolTable::SymbolTable(std::span<const std::string> seed) {
  for (const std::string& text : seed) intern(text);
}

SymbolTable::Value SymbolTable::intern(std::string_view text, std::uint64_t hash) {
  const Value symbol = add(text, hash);
  if (pins_interned_) pin(symbol);
  return symbol;
}

SymbolTable::Value SymbolTable::add(std::string_view text, std::uint64_t hash) {
  const std::size_t number = free_numbers_.empty() ? size() : free_numbers_.back();
  const auto keep = [&] {
    if (number == size()) {
      texts_.push_back(store(text));
    } else {
      texts_[number] = store(text);
      free_numbers_.pop_back();
    }
    ++version_;
  };
  return static_cast<Value>(
      index_.intern(hash, [&](std::size_t symbol) { return texts_[symbol] == text; }, keep, number));
}

// One thread does this for all that parse, so it reuses their hashes and asks for memory ahead.
std::vector<SymbolTable::Value> SymbolTable::intern_all(const SymbolTable& others) {
  constexpr std::size_t kAhead = 8;
  const std::vector<std::uint32_t> hashes = others.index_.hashes();
  std::vector<Value> numbers(others.size());
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    if (at + kAhead < numbers.size()) index_.prefetch(hashes[at + kAhead]);
    numbers[at] = add(others.texts_[at], hashes[at]);
  }
  return numbers;
}

std::optional<SymbolTable::Value> SymbolTable::find(std::string_view text, std::uint64_t hash) const {
  std::optional<Value> found;
  static_cast<void>(index_.contains(hash, [&](std::size_t symbol) {
    if (texts_[symbol] == text) found = static_cast<Value>(symbol);
    return found.has_value();
  }));
  return found;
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
  ++collections_;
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

std::vector<SymbolTable::Value> SymbolTable::ranks(unsigned threads, std::size_t unsorted) const {
  unsorted = std::min(unsorted, size());
  std::vector<std::size_t> sorted;
  for (std::size_t symbol = unsorted; symbol < size(); ++symbol)
    if (contains(static_cast<Value>(symbol))) sorted.push_back(symbol);
  sort_by_text(sorted, texts_, threads);

  std::vector<Value> rank_of(size());
  Value rank = 0;
  for (std::size_t symbol = 0; symbol < unsorted; ++symbol) rank_of[symbol] = rank++;
  for (const std::size_t symbol : sorted) rank_of[symbol] = rank++;
  return rank_of;
}

}  // namespace warplog::runtime
