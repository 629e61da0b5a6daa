#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "warplog/export.hpp"
#include "warplog/tensor.hpp"
#include "warplog/value.hpp"

struct ArrowArrayStream;

namespace warplog {

/// Rows on the host, in the order of their columns or in a query's. They never change and need no database, so copies
/// are cheap and any thread may read them.
class WARPLOG_API Rows {
 public:
  class Iterator {
   public:
    using value_type = Row;                  // NOLINT(readability-identifier-naming)
    using difference_type = std::ptrdiff_t;  // NOLINT(readability-identifier-naming)

    Iterator() = default;
    Iterator(const Rows& rows, std::size_t at) : rows_(&rows), at_(at) {}

    Row operator*() const { return (*rows_)[at_]; }
    Iterator& operator++() {
      ++at_;
      return *this;
    }
    Iterator operator++(int) { return {*rows_, at_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const Rows* rows_ = nullptr;
    std::size_t at_ = 0;
  };

  struct Data;
  explicit Rows(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  [[nodiscard]] const std::vector<Column>& columns() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }
  /// How many there would be without a limit.
  [[nodiscard]] std::uint64_t total() const;

  /// These two throw std::out_of_range.
  [[nodiscard]] Row operator[](std::size_t row) const;
  [[nodiscard]] Value at(std::size_t row, std::size_t column) const;
  [[nodiscard]] Iterator begin() const { return {*this, 0}; }
  [[nodiscard]] Iterator end() const { return {*this, size()}; }

  /// Without a copy. Throws UsageError unless the columns are numeric, and of one type.
  [[nodiscard]] Tensor tensor() const;
  /// One numeric column, likewise.
  [[nodiscard]] Tensor tensor(std::size_t column) const;
  /// Fills a stream of Arrow's C interface, which the caller must release. Records and branches become text.
  void to_arrow(ArrowArrayStream& stream) const;

 private:
  std::shared_ptr<const Data> data_;
};

}  // namespace warplog
