#pragma once

#include <optional>

#include "runtime/evaluation/storage/row_log.hpp"
#include "runtime/evaluation/storage/row_set.hpp"

namespace warplog::runtime {

/// The rows that have left a relation's set but still stand in its log, each with where the log ended then. One that
/// was added again stands after that too, and lives.
class RemovedRows {
 public:
  [[nodiscard]] u64 size() const { return size_; }

  void append(Backend& backend, relational::TensorView<const Value> rows, u64 end_of_log);
  /// Their places in the log, in order.
  [[nodiscard]] Vector<relational::RowRef> find_in(StorageContext storage, relational::RowsView log) const;

 private:
  std::optional<RowLog> log_;
  u64 size_ = 0;
};

/// The places, in order and numbered from `first`, of the rows that stand to the set as wanted. `likely` is how many.
Vector<relational::RowRef> find_rows(Backend& backend, relational::RowsView rows, u64 first,
                                     const relational::Table& set, relational::Membership wanted, u64 likely);

}  // namespace warplog::runtime
