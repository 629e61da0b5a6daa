#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "planner/stratum/plan.hpp"
#include "runtime/evaluation/storage/storage_context.hpp"

namespace warplog::runtime {

/// Owns the memory of a plan's dense blocks.
class DenseBlocks {
 public:
  /// Those of the products that are large enough by now, on a back end that multiplies them.
  std::vector<relational::DenseBlock> prepare(const planner::Plan& plan,
                                              std::span<const relational::RelationView> relations,
                                              std::span<const relational::IndexView> indexes,
                                              const StorageContext& storage, BufferList& buffers);
  /// When the steps change.
  void clear() { blocks_.clear(); }

 private:
  struct Block {
    std::array<relational::Value, 6> shape{};  ///< The ranges of the matrices that it was made for.
    relational::DenseBlock view;
    std::vector<Vector<u64>> memory;
  };

  std::map<u32, Block> blocks_;  ///< By step.
};

}  // namespace warplog::runtime
