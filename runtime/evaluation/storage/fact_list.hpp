#pragma once

#include <span>

#include "runtime/evaluation/storage/stored_relation.hpp"

namespace warplog::runtime {

/// Rows of any values, perhaps repeated, as they were appended.
class FactList final : public StoredRelation {
 public:
  FactList(const StorageContext& storage, std::size_t arity)
      : StoredRelation(storage, std::vector(arity, Range::all()), {*storage.backend, plain_layout(arity), 0}) {}

  /// From the host, or from the back end's own memory.
  void append(std::span<const Value> values, u64 count) {
    backend().upload(append_blank(count).data(), values.data(), values.size_bytes());
  }
  void append(relational::TensorView<const Value> rows) {
    backend().copy(append_blank(rows.rows()).data(), rows.data(), rows.bytes());
  }

  /// Rows for the caller to fill.
  relational::TensorView<Value> append_blank(u64 count) {
    const u64 rows = size();
    if (rows + count > log_.capacity()) log_.grow(std::max(rows + count, rows + rows / 2), rows);
    truncate(rows + count);
    return {reinterpret_cast<Value*>(log_.first(rows).words.row(rows)), count, static_cast<u32>(ranges_.size())};
  }

  /// Drops the rows from `rows` on, none of which may have been removed.
  void take_back(u64 rows) {
    if (rows + cursor_.purged < hashed_) drop_set();
    truncate(rows);
  }

  /// Only a list that rows are removed from, or looked up in, has a set. It catches up here.
  void require_set() override {
    if (set_.is_built() && hashed_ == size() + cursor_.purged) return;
    if (!set_.is_built() || size() > set_.capacity() || !set_.insert(backend(), rows(), hashed_ - cursor_.purged))
      build_set(size() + size() / 2 + storage_.tuning.initial_rows);
    hashed_ = size() + cursor_.purged;
  }

  /// How many of the rows the last run had.
  [[nodiscard]] u64 settled() const { return settled_; }
  void settle() { settled_ = size(); }

 private:
  std::vector<u64*> positions() override { return {&settled_}; }

  u64 settled_ = 0;
};

}  // namespace warplog::runtime
