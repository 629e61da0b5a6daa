#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "runtime/evaluation/storage.hpp"

namespace warplog::runtime {

/// Small arrays that travel to a back end and back together, as each trip costs more than its bytes.
class Parcel {
 public:
  template <class T>
  struct Item {
    std::size_t offset = 0;
    std::size_t count = 0;
  };

  template <class T>
  Item<T> add(std::span<const T> values) {
    const std::size_t offset = relational::divide_up(bytes_.size(), relational::kCacheLine) * relational::kCacheLine;
    const auto bytes = std::as_bytes(values);
    bytes_.resize(offset);
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    return {offset, values.size()};
  }

  template <class T>
  Item<T> add(const std::vector<T>& values) {
    return add(std::span(values));
  }

  void send(Backend& backend) { sent_ = Vector<std::byte>::from_host(backend, bytes_); }
  void fetch() { bytes_ = sent_.to_host(); }
  [[nodiscard]] const void* address() const { return sent_.data(); }

  /// In the back end's memory, once the parcel has been sent.
  template <class T>
  [[nodiscard]] relational::VectorView<T> view(Item<T> item) const {
    return {reinterpret_cast<T*>(sent_.data() + item.offset), item.count};
  }

  /// As it was when the parcel was fetched.
  template <class T>
  [[nodiscard]] T read(Item<T> item, std::size_t position) const {
    T value;
    std::memcpy(&value, bytes_.data() + item.offset + position * sizeof(T), sizeof(T));
    return value;
  }

 private:
  std::vector<std::byte> bytes_;
  Vector<std::byte> sent_;
};

}  // namespace warplog::runtime
