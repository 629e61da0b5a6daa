#pragma once

#include <utility>

#include "planner/stratum/layout.hpp"
#include "runtime/evaluation/storage/storage_context.hpp"

namespace warplog::runtime {

/// Full-width columns from 0, in which a row has the very bytes of its values.
inline planner::RowLayout plain_layout(std::size_t arity) {
  planner::RowLayout layout = planner::lay_out_rows(std::vector(arity, Range::all()));
  for (relational::Column& column : layout.columns) column.base = 0;
  return layout;
}

/// Rows in the order of their arrival, each in as few words as its layout needs. Its owner counts them.
class RowLog {
 public:
  RowLog(Backend& backend, const planner::RowLayout& layout, u64 capacity)
      : RowLog(backend, layout, Tensor<Word>::uninitialised(backend, capacity, layout.words)) {}

  [[nodiscard]] const planner::RowLayout& layout() const { return layout_; }
  [[nodiscard]] u64 capacity() const { return words_.rows(); }
  [[nodiscard]] relational::RowsView first(u64 rows) const { return {words_.view().slice(0, rows), columns_.view()}; }
  void list_buffers(BufferList& buffers) const { buffers.insert(buffers.end(), {columns_.data(), words_.data()}); }

  void grow(u64 capacity, u64 kept) { words_.grow(capacity, kept); }
  /// On the same back end or another.
  [[nodiscard]] RowLog copy(Backend& backend, u64 capacity, u64 kept) const {
    return {backend, layout_, words_.copy_to(backend, capacity, kept)};
  }

 private:
  RowLog(Backend& backend, planner::RowLayout layout, Tensor<Word> words)
      : layout_(std::move(layout)),
        columns_(Vector<relational::Column>::from_host(backend, layout_.columns)),
        words_(std::move(words)) {}

  planner::RowLayout layout_;
  Vector<relational::Column> columns_;
  Tensor<Word> words_;
};

}  // namespace warplog::runtime
