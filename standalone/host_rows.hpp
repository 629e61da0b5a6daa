#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/hash_index.hpp"

namespace warplog::standalone {

/// A set of rows in the host's memory. Adding only appends: repeats go when someone counts, searches or iterates.
class HostRows {
 public:
  using Value = frontend::Value;

  struct List {
    std::vector<Value> values;  ///< Row after row.
    std::size_t count = 0;
  };

  explicit HostRows(std::span<const frontend::Column> columns) : columns_(columns) {}

  void append(std::span<const Value> values, std::size_t count);
  void reserve(std::size_t count) { list_->values.reserve(count * columns_.size()); }
  void clear() { *this = HostRows(columns_); }

  [[nodiscard]] std::size_t size();
  [[nodiscard]] bool contains(std::span<const Value> values);
  /// Distinct, and ordered by their columns. Later changes leave the list as it is.
  [[nodiscard]] std::shared_ptr<const List> sorted();
  /// They may repeat.
  [[nodiscard]] const List& unsorted() const { return *list_; }

 private:
  [[nodiscard]] std::span<const Value> row(std::size_t number) const {
    return std::span(list_->values).subspan(number * columns_.size(), columns_.size());
  }
  void index_new_rows();

  std::span<const frontend::Column> columns_;
  std::shared_ptr<List> list_ = std::make_shared<List>();
  bool is_sorted_ = true;
  runtime::HashIndex index_;  ///< Of the list's first rows.
};

}  // namespace warplog::standalone
