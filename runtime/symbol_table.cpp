#include "runtime/symbol_table.hpp"

#include <algorithm>
#include <numeric>

namespace warplog::runtime {

SymbolTable::SymbolTable(std::span<const std::string> seed) {
  for (const std::string& text : seed) intern(text);
}

SymbolTable::Value SymbolTable::intern(std::string_view text) {
  if (const auto known = numbers_.find(text); known != numbers_.end()) return known->second;
  const auto symbol = static_cast<Value>(texts_.size());
  texts_.emplace_back(storage_.emplace_front(text));
  numbers_.emplace(texts_.back(), symbol);
  return symbol;
}

std::vector<SymbolTable::Value> SymbolTable::ranks() const {
  std::vector<Value> in_order(size());
  std::iota(in_order.begin(), in_order.end(), 0);
  std::ranges::sort(in_order, {}, [this](Value symbol) { return text(symbol); });
  std::vector<Value> rank_of(size());
  Value rank = 0;
  for (const Value symbol : in_order) rank_of[static_cast<std::size_t>(symbol)] = rank++;
  return rank_of;
}

}  // namespace warplog::runtime
