#pragma once

#include <vector>

#include "planner/tuning.hpp"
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

/// What every stored structure is made with.
struct StorageContext {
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

}  // namespace warplog::runtime
