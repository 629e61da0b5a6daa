#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "runtime/evaluation/storage/storage_context.hpp"

namespace warplog::runtime {

/// Small arrays that travel to a back end and back together, as each trip costs more than its bytes.
class UploadBatch {
 public:
  template <class T>
  struct Item {
    std::size_t offset = 0;
    std::size_t count = 0;
  };

  template <class T>
  Item<T> add(std::span<const T> values) {
    const Item<T> item = add_blank<T>(values.size());
    if (!values.empty()) std::memcpy(&bytes_[item.offset], values.data(), values.size_bytes());
    filled_ = bytes_.size();
    return item;
  }

  template <class T>
  Item<T> add(const std::vector<T>& values) {
    return add(std::span(values));
  }

  /// Room for the back end to write. At the end of the batch, it is not sent.
  template <class T>
  Item<T> add_blank(std::size_t count) {
    const std::size_t offset = relational::divide_up(bytes_.size(), relational::kCacheLine) * relational::kCacheLine;
    bytes_.resize(offset + count * sizeof(T));
    return {offset, count};
  }

  /// Starts again, but keeps the memory.
  void clear() {
    bytes_.clear();
    filled_ = 0;
  }

  void send(Backend& backend) {
    if (backend_ != &backend || sent_.rows() < bytes_.size())
      sent_ = Vector<std::byte>::uninitialised(backend, bytes_.size());
    backend_ = &backend;
    backend.upload(sent_.data(), bytes_.data(), filled_);
  }
  void fetch() { backend_->download(bytes_.data(), sent_.data(), bytes_.size()); }
  [[nodiscard]] const void* address() const { return sent_.data(); }

  /// In the back end's memory, once the batch has been sent.
  template <class T>
  [[nodiscard]] relational::VectorView<T> view(Item<T> item) const {
    return {reinterpret_cast<T*>(sent_.data() + item.offset), item.count};
  }

  /// These two read it as it was fetched.
  template <class T>
  [[nodiscard]] T read(Item<T> item, std::size_t position) const {
    T value;
    std::memcpy(&value, bytes_.data() + item.offset + position * sizeof(T), sizeof(T));
    return value;
  }

  template <class T>
  [[nodiscard]] std::vector<T> read(Item<T> item) const {
    std::vector<T> values(item.count);
    if (item.count > 0) std::memcpy(values.data(), bytes_.data() + item.offset, item.count * sizeof(T));
    return values;
  }

 private:
  std::vector<std::byte> bytes_;
  std::size_t filled_ = 0;
  Backend* backend_ = nullptr;
  Vector<std::byte> sent_;
};

}  // namespace warplog::runtime
