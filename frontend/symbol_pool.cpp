#include "frontend/symbol_pool.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

namespace warplog::frontend {

std::uint32_t SymbolPool::intern(std::string text) {
  if (2 * texts_.size() >= slots_.size()) grow();
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string>{}(text));
  for (std::size_t at = hash;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.number_plus_one == 0) {
      texts_.push_back(std::move(text));
      slot = {hash, static_cast<std::uint32_t>(texts_.size())};
      return slot.number_plus_one - 1;
    }
    if (slot.hash == hash && texts_[slot.number_plus_one - 1] == text) return slot.number_plus_one - 1;
  }
}

std::vector<std::string> SymbolPool::take() { return std::exchange(*this, {}).texts_; }

void SymbolPool::grow() {
  constexpr std::size_t kFirstSize = 16;
  const std::size_t size = std::max(kFirstSize, 2 * slots_.size());
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
    if (slot.number_plus_one == 0) continue;
    std::size_t at = slot.hash & (size - 1);
    while (slots_[at].number_plus_one != 0) at = (at + 1) & (size - 1);
    slots_[at] = slot;
  }
}

}  // namespace warplog::frontend
