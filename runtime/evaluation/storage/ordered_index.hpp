#pragma once

#include <vector>

#include "runtime/evaluation/storage/index.hpp"

namespace warplog::runtime {

/// Keeps the rows sorted for searches: see relational/ordering.hpp. The sorting takes place between launches.
class OrderedIndex final : public Index {
 public:
  OrderedIndex(const StorageContext& storage, const StoredRelation& relation, const planner::IndexKey& key);

  [[nodiscard]] std::string_view layout_name() const override { return "sorted list"; }
  void prepare(bool is_growing, const Value* symbol_keys) override;
  [[nodiscard]] relational::IndexView view(u32 relation) const override;
  void list_buffers(BufferList& buffers) const override;

 private:
  /// Returns whether the tree is new, and so empty.
  bool reserve(u64 rows);
  void summarise(u64 first);

  StorageContext storage_;
  const StoredRelation& relation_;
  relational::Column summarised_;
  relational::Ordering ordering_;
  Vector<relational::Column> columns_;
  Vector<relational::SortColumn> sort_columns_;
  Vector<relational::RowRef> list_;
  Vector<u64> nodes_;
  Vector<relational::Ordering> sent_;
};

}  // namespace warplog::runtime
