#pragma once

#include <type_traits>

#include "relational/portable.hpp"

namespace warplog::relational {

constexpr u32 kDynamicColumns = ~0U;

/// A row-major matrix in a back end's memory, which someone else owns. Kernels take it by value.
template <class T, u32 Columns = kDynamicColumns>
class TensorView {
 public:
  TensorView() = default;
  WARPLOG_SHARED TensorView(T* data, u64 rows, u32 columns = Columns) : data_(data), rows_(rows), columns_(columns) {}

  /// Adds const, or forgets a known column count.
  template <class U, u32 Known>
    requires(std::is_convertible_v<U*, T*> && (Columns == Known || Columns == kDynamicColumns))
  WARPLOG_SHARED TensorView(TensorView<U, Known> other)  // NOLINT(google-explicit-constructor)
      : TensorView(other.data(), other.rows(), other.columns()) {}

  [[nodiscard]] WARPLOG_SHARED T* data() const { return data_; }
  [[nodiscard]] WARPLOG_SHARED u64 rows() const { return rows_; }
  [[nodiscard]] WARPLOG_SHARED u32 columns() const { return Columns == kDynamicColumns ? columns_ : Columns; }
  [[nodiscard]] WARPLOG_SHARED u64 bytes() const { return rows_ * columns() * sizeof(T); }

  [[nodiscard]] WARPLOG_SHARED T* row(u64 number) const { return data_ + number * columns(); }
  [[nodiscard]] WARPLOG_SHARED TensorView slice(u64 first, u64 count) const { return {row(first), count, columns()}; }

  WARPLOG_SHARED T& operator[](u64 number) const
    requires(Columns == 1)
  {
    return data_[number];
  }

 private:
  T* data_ = nullptr;
  u64 rows_ = 0;
  u32 columns_ = 0;
};

template <class T>
using VectorView = TensorView<T, 1>;

}  // namespace warplog::relational
