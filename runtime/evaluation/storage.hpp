// The two kinds of memory from which relations and indexes are made.
#pragma once

#include <span>
#include <vector>

#include "planner/layout.hpp"
#include "relational/tensor.hpp"

namespace warplog::runtime {

using relational::Backend;
using relational::Range;
using relational::Tensor;
using relational::u32;
using relational::u64;
using relational::Value;
using relational::Vector;
using relational::Word;

/// An address in each buffer that a launch uses.
using BufferList = std::vector<const void*>;

/// What every structure is made with.
struct Workshop {
  Backend* backend = nullptr;
  planner::Tuning tuning;
  u64 workers = 0;

  /// How many rows may still arrive after a launch has been asked to pause: each worker may empty its stage twice.
  [[nodiscard]] u64 rows_in_flight() const {
    return 2 * workers * backend->lanes() * relational::FrameShape::kStageWordsPerLane;
  }

  /// The bytes that one table may spend beyond need, for speed.
  [[nodiscard]] u64 spare_bytes() const { return backend->pool().available() / 4; }
};

class RowStore {
 public:
  RowStore(Backend& backend, planner::RowLayout layout, u64 capacity);

  [[nodiscard]] const planner::RowLayout& layout() const { return layout_; }
  [[nodiscard]] u64 capacity() const { return words_.rows(); }
  [[nodiscard]] relational::RowsView first(u64 rows) const { return {words_.view().slice(0, rows), columns_.view()}; }

  void grow(u64 capacity, u64 kept) { words_.grow(capacity, kept); }
  void list_buffers(BufferList& buffers) const { buffers.insert(buffers.end(), {columns_.data(), words_.data()}); }

 private:
  planner::RowLayout layout_;
  Vector<relational::Column> columns_;
  Tensor<Word> words_;
};

class TableStore {
 public:
  TableStore() = default;
  /// The table starts empty.
  TableStore(Backend& backend, planner::TableLayout layout, planner::TableUse use);

  [[nodiscard]] const planner::TableLayout& layout() const { return layout_; }
  [[nodiscard]] relational::Table view(relational::TensorView<Word> rows) const;

  void list_buffers(BufferList& buffers) const { buffers.insert(buffers.end(), {fields_.data(), slots_.data()}); }

 private:
  planner::TableLayout layout_;
  Vector<relational::Field> fields_;
  Vector<u64> slots_;
};

}  // namespace warplog::runtime
