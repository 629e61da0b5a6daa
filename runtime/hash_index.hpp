#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

namespace warplog::runtime {

inline std::uint64_t hash_values(std::span<const std::int64_t> values) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

/// An open-addressing table that numbers distinct keys from 0. The caller stores the keys; a slot holds only enough of
/// the hash to skip most comparisons and to grow without reading a key.
class HashIndex {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The number of the key with this hash for which `is_key(number)` holds. If there is none, the key is new: it is
  /// given the next number, once `store()` has returned.
  template <typename IsKey, typename Store>
  std::size_t intern(std::uint64_t hash, const IsKey& is_key, const Store& store) {
    return intern(hash, is_key, store, size_);
  }

  /// The same, for a caller that has erased keys and so chooses the number of a new one.
  template <typename IsKey, typename Store>
  std::size_t intern(std::uint64_t hash, const IsKey& is_key, const Store& store, std::size_t number) {
    if (2 * size_ >= slots_.size()) rehash(2 * slots_.size());
    const std::uint32_t tag = tag_of(hash);
    std::size_t place = wrap(tag);
    for (; slots_[place].number != kFree; place = wrap(place + 1)) {
      if (slots_[place].tag == tag && is_key(slots_[place].number)) return slots_[place].number;
    }
    if (number >= kFree) throw std::length_error("there are more than 2^32 - 1 distinct symbols or records");
    store();
    slots_[place] = {tag, static_cast<std::uint32_t>(number)};
    ++size_;
    return number;
  }

  template <typename IsKey>
  [[nodiscard]] bool contains(std::uint64_t hash, const IsKey& is_key) const {
    if (slots_.empty()) return false;
    const std::uint32_t tag = tag_of(hash);
    for (std::size_t place = wrap(tag); slots_[place].number != kFree; place = wrap(place + 1))
      if (slots_[place].tag == tag && is_key(slots_[place].number)) return true;
    return false;
  }

  template <typename IsErased>
  void erase_if(const IsErased& is_erased) {
    for (Slot& slot : slots_) {
      if (slot.number == kFree || !is_erased(slot.number)) continue;
      slot = {};
      --size_;
    }
    rehash(std::bit_ceil(2 * size_ + 1));
  }

  /// By number, a hash of each key that serves `intern` as well as the one it came with. None may have been erased.
  [[nodiscard]] std::vector<std::uint32_t> hashes() const {
    std::vector<std::uint32_t> tags(size_);
    for (const Slot& slot : slots_)
      if (slot.number != kFree) tags[slot.number] = slot.tag;
    return tags;
  }

  void prefetch(std::uint64_t hash) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[wrap(tag_of(hash))]);
  }

 private:
  static constexpr std::uint32_t kFree = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::size_t kFewestSlots = 64;

  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t number = kFree;
  };

  static std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash ^ (hash >> 32)); }
  [[nodiscard]] std::size_t wrap(std::size_t place) const { return place & (slots_.size() - 1); }

  void rehash(std::size_t slots) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::max(kFewestSlots, slots)))) {
      if (slot.number == kFree) continue;
      std::size_t place = wrap(slot.tag);
      while (slots_[place].number != kFree) place = wrap(place + 1);
      slots_[place] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace warplog::runtime
