#pragma once

#include "planner/statistics.hpp"
#include "relational/index.hpp"
#include "runtime/evaluation/relation.hpp"
#include "runtime/evaluation/storage.hpp"

namespace warplog::runtime {

/// Owns an index's memory. It starts empty, and every launch that uses it brings it up to date.
class Index {
 public:
  /// `keys` is how many the relation seems to have now. The relation must keep its place and its layout.
  Index(const Workshop& workshop, const Relation& relation, const planner::IndexKey& key, double keys, bool growing);

  [[nodiscard]] relational::TableKind directory_kind() const { return keys_.layout().kind; }
  [[nodiscard]] planner::TableUse use() const {
    return holding_ == planner::Holding::Nothing ? planner::TableUse::Set : planner::TableUse::Directory;
  }

  /// `relation` is the relation's number in the launch.
  [[nodiscard]] relational::IndexView view(u32 relation) const;
  void list_buffers(BufferList& buffers) const;
  void take_cursor(const relational::IndexCursor& cursor) { cursor_ = cursor; }

  [[nodiscard]] bool is_up_to_date() const { return cursor_.rows == relation_->size(); }
  /// From now on, runs that move get room to spare.
  void expect_growth() { growing_ = true; }

  /// Grows the index if it stalled the last launch.
  void make_room();

 private:
  void start_over(u64 keys);

  Workshop workshop_;
  const Relation* relation_;
  std::vector<relational::Column> key_;
  planner::Holding holding_;
  bool growing_;
  TableStore keys_;
  Vector<relational::Bucket> buckets_;
  Vector<u64> touched_;
  Vector<u64> champions_;
  Vector<relational::Payload> payload_;
  Tensor<Word> entries_;
  relational::IndexCursor cursor_;
};

}  // namespace warplog::runtime
