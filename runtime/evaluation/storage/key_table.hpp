#pragma once

#include "planner/stratum/layout.hpp"
#include "runtime/evaluation/storage/storage_context.hpp"

namespace warplog::runtime {

/// Owns the memory of a relational::Table: a set, a directory or a duplicate filter.
class KeyTable {
 public:
  KeyTable() = default;
  /// It starts empty.
  KeyTable(Backend& backend, planner::TableLayout layout, planner::TableUse use);

  [[nodiscard]] const planner::TableLayout& layout() const { return layout_; }
  [[nodiscard]] u64 bytes() const { return slots_.view().bytes(); }
  [[nodiscard]] relational::Table view(relational::TensorView<Word> rows) const {
    return {fields_.data(), static_cast<u32>(fields_.rows()), layout_.kind, slots_.data(), slots_.rows(), rows};
  }
  void list_buffers(BufferList& buffers) const { buffers.insert(buffers.end(), {fields_.data(), slots_.data()}); }

 private:
  planner::TableLayout layout_;
  Vector<relational::Field> fields_;
  Vector<u64> slots_;
};

}  // namespace warplog::runtime
