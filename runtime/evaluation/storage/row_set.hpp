#pragma once

#include "runtime/evaluation/storage/key_table.hpp"

namespace warplog::runtime {

/// Says whether a log has a row. Until it is built, it only knows the ranges that a new row must keep to.
class RowSet {
 public:
  /// Holds the rows, and has room for `capacity` in all. A bitmap may take `bitmap_bytes`, if that is more than a hash
  /// table would.
  void build(const StorageContext& storage, const planner::RowLayout& layout, relational::RowsView rows, u64 capacity,
             u64 bitmap_bytes, planner::TableUse use);
  /// Adds those from `first` on. Returns whether they fit.
  bool insert(Backend& backend, relational::RowsView rows, u64 first);
  void clear() { *this = {}; }

  [[nodiscard]] bool is_built() const { return is_built_; }
  [[nodiscard]] const KeyTable& table() const { return table_; }
  [[nodiscard]] relational::TableKind kind() const { return table_.layout().kind; }
  [[nodiscard]] u64 capacity() const { return table_.layout().capacity; }

 private:
  KeyTable table_;
  bool is_built_ = false;
};

}  // namespace warplog::runtime
