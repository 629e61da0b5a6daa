#pragma once

#include <vector>

#include "planner/stratum/statistics.hpp"
#include "runtime/evaluation/storage/stored_relation.hpp"

namespace warplog::runtime {

/// How the relation of an index may change.
enum class Growth : std::uint8_t {
  Never,
  Later,  ///< By an update.
  Now,    ///< Its stratum is running.
};

/// Owns an index's memory. It starts empty, and every launch that uses it brings it up to date.
class Index {
 public:
  /// `keys` is how many the relation seems to have now. The relation must keep its place and its layout.
  Index(const StorageContext& storage, const StoredRelation& relation, const planner::IndexKey& key, double keys,
        Growth growth);

  [[nodiscard]] relational::TableKind directory_kind() const { return keys_.layout().kind; }
  /// `relation` is the relation's number in the launch.
  [[nodiscard]] relational::IndexView view(u32 relation) const;
  void list_buffers(BufferList& buffers) const;
  void take_cursor(const relational::IndexCursor& cursor) { cursor_ = cursor; }
  [[nodiscard]] bool is_up_to_date() const { return cursor_.rows == relation_->size(); }

  /// From now on, runs that move get room to spare.
  void expect_growth() { growth_ = Growth::Now; }
  /// Grows the index if it stalled the last launch. Between passes, when no paused task points into it, it also does if
  /// it is filling up.
  void make_room(bool is_between_passes);

 private:
  void start_over(u64 keys);

  StorageContext storage_;
  const StoredRelation* relation_;
  std::vector<relational::Column> key_;
  planner::Holding holding_;
  Growth growth_;
  KeyTable keys_;
  Vector<relational::Run> runs_;
  Vector<relational::Bucket> buckets_;
  Vector<u64> touched_;
  Vector<u64> champions_;
  Vector<relational::Payload> payload_;
  Tensor<Word> entries_;
  relational::IndexCursor cursor_;
};

}  // namespace warplog::runtime
