#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "relational/backend.hpp"
#include "relational/tensor_view.hpp"

namespace warplog::relational {

/// A row-major matrix that owns memory from a back end's pool. Whatever allocates may throw OutOfMemory.
template <class T, u32 Columns = kDynamicColumns>
class Tensor {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Tensor() = default;
  Tensor(Tensor&& other) noexcept { *this = std::move(other); }
  Tensor& operator=(Tensor&& other) noexcept {
    backend_ = other.backend_;
    buffer_ = std::move(other.buffer_);
    rows_ = std::exchange(other.rows_, 0);
    columns_ = other.columns_;
    return *this;
  }
  ~Tensor() = default;

  static Tensor uninitialised(Backend& backend, u64 rows, u32 columns = Columns) {
    return {backend, backend.pool().allocate(rows * columns * sizeof(T)), rows, columns};
  }

  static Tensor zeros(Backend& backend, u64 rows, u32 columns = Columns) {
    return {backend, backend.allocate_zeroed(rows * columns * sizeof(T)), rows, columns};
  }

  /// An owner is made from a view only by copying.
  static Tensor copy_of(Backend& backend, TensorView<const T, Columns> view) {
    Tensor tensor = uninitialised(backend, view.rows(), view.columns());
    backend.copy(tensor.data(), view.data(), view.bytes());
    return tensor;
  }

  static Tensor from_host(Backend& backend, std::span<const T> values)
    requires(Columns != kDynamicColumns)
  {
    Tensor tensor = uninitialised(backend, values.size() / Columns);
    backend.upload(tensor.data(), values.data(), values.size_bytes());
    return tensor;
  }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(rows_ * columns_);
    if (!values.empty()) backend_->download(values.data(), data(), view().bytes());
    return values;
  }

  /// A copy of the first `kept` rows, with room for `rows`. If it goes to another back end, one of the two is the
  /// CPU's.
  [[nodiscard]] Tensor copy_to(Backend& other, u64 rows, u64 kept) const {
    return filled(uninitialised(other, rows, columns_), kept);
  }
  /// The same, with zeros after them.
  [[nodiscard]] Tensor padded_copy(Backend& other, u64 rows, u64 kept) const {
    return filled(zeros(other, rows, columns_), kept);
  }

  /// Makes room for more rows, in place where the back end can, and keeps the first `kept`. Views become invalid.
  void grow(u64 rows, u64 kept) {
    const u64 row_bytes = columns_ * sizeof(T);
    if (!backend_->pool().extend(buffer_, rows * row_bytes)) {
      Buffer larger = backend_->pool().allocate(rows * row_bytes);
      backend_->copy(larger.data(), data(), kept * row_bytes);
      buffer_ = std::move(larger);
    }
    rows_ = rows;
  }

  [[nodiscard]] TensorView<T, Columns> view() const { return {data(), rows_, columns_}; }
  [[nodiscard]] T* data() const { return static_cast<T*>(buffer_.data()); }
  [[nodiscard]] u64 rows() const { return rows_; }
  [[nodiscard]] u32 columns() const { return columns_; }

 private:
  Tensor(Backend& backend, Buffer buffer, u64 rows, u32 columns)
      : backend_(&backend), buffer_(std::move(buffer)), rows_(rows), columns_(columns) {}

  [[nodiscard]] Tensor filled(Tensor copy, u64 kept) const {
    Backend& other = *copy.backend_;
    const u64 bytes = kept * columns_ * sizeof(T);
    if (bytes == 0) return copy;
    if (&other == backend_) {
      other.copy(copy.data(), data(), bytes);
    } else if (other.stream() != nullptr) {
      other.upload(copy.data(), data(), bytes);
    } else {
      backend_->download(copy.data(), data(), bytes);
    }
    return copy;
  }

  Backend* backend_ = nullptr;
  Buffer buffer_;
  u64 rows_ = 0;
  u32 columns_ = Columns == kDynamicColumns ? 0 : Columns;
};

template <class T>
using Vector = Tensor<T, 1>;

}  // namespace warplog::relational
