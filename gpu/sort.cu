#include <cub/device/device_merge_sort.cuh>

#include "gpu/check.hpp"
#include "gpu/kernels.hpp"

namespace warplog::gpu {

using relational::RowOrder;
using relational::RowRef;

u64 sort_scratch_bytes(u64 rows) {
  std::size_t bytes = 0;
  check(cub::DeviceMergeSort::SortKeys(nullptr, bytes, static_cast<RowRef*>(nullptr), rows, RowOrder{}),
        "sizing a sort");
  return bytes;
}

void enqueue_sort(const EnqueueToken& token, relational::VectorView<RowRef> list, const RowOrder& order) {
  std::size_t bytes = sort_scratch_bytes(list.rows());
  check(cub::DeviceMergeSort::SortKeys(token.scratch(), bytes, list.data(), list.rows(), order, token.stream()),
        "sorting");
}

}  // namespace warplog::gpu
