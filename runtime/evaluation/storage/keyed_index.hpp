#pragma once

#include <vector>

#include "runtime/evaluation/storage/index.hpp"

namespace warplog::runtime {

/// How the relation of an index may change.
enum class Growth : std::uint8_t {
  Never,
  Later,  ///< By an update.
  Now,    ///< Its stratum is running.
};

/// Finds rows by their key through a directory. It starts empty, and every launch that uses it brings it up to date.
class KeyedIndex final : public Index {
 public:
  /// `keys` is how many the relation seems to have now.
  KeyedIndex(const StorageContext& storage, const StoredRelation& relation, const planner::IndexKey& key, double keys,
             Growth growth);

  [[nodiscard]] std::string_view layout_name() const override;
  [[nodiscard]] relational::IndexView view(u32 relation) const override;
  void list_buffers(BufferList& buffers) const override;
  [[nodiscard]] bool can_erase() const override;
  void erase(relational::TensorView<const Value> rows) override;
  void follow_log() override;
  /// From now on, runs that move get room to spare.
  void expect_growth() override { growth_ = Growth::Now; }
  void make_room(bool is_between_passes) override;

 private:
  void start_over(u64 keys);

  StorageContext storage_;
  const StoredRelation* relation_;
  std::vector<relational::Column> key_;
  planner::ColumnSet columns_;
  planner::Holding holding_;
  Growth growth_;
  u64 purged_ = relation_->cursor().purged;  ///< From the log, as its cursor counts.
  bool counts_rows_;
  u64 erasures_ = 0;
  KeyTable keys_;
  Vector<u32> counts_;
  Vector<relational::Run> runs_;
  Vector<relational::Bucket> buckets_;
  Vector<u64> touched_;
  Vector<u64> champions_;
  Vector<relational::Payload> payload_;
  Tensor<Word> entries_;
};

}  // namespace warplog::runtime
