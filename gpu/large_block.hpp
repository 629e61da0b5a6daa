#pragma once

#include <memory>
#include <vector>

#include "gpu/device.hpp"

namespace warplog::gpu {

struct MemoryGeometry {
  explicit MemoryGeometry(const Device& device);

  CUmemAllocationProp properties{};
  u64 granularity = 0;
  u64 device_bytes = 0;
};

/// Grows by mapping more memory behind its addresses, which costs a twentieth of allocating and copying. If it outgrows
/// them, the same memory is mapped at others. Its device's context must be current.
class LargeBlock {
 public:
  /// It starts empty. The geometry must outlive it.
  explicit LargeBlock(const MemoryGeometry& geometry);
  LargeBlock(LargeBlock&&) noexcept;
  ~LargeBlock();

  /// If there is no room, it returns false and stays as it was. Before it moves, it waits for the stream.
  bool grow(u64 bytes, cudaStream_t stream);
  [[nodiscard]] void* address() const;

 private:
  class Piece;
  class AddressRange;

  [[nodiscard]] std::unique_ptr<AddressRange> reserve_addresses(u64 bytes) const;

  const MemoryGeometry& geometry_;
  std::vector<std::unique_ptr<Piece>> pieces_;
  std::unique_ptr<AddressRange> range_;
};

}  // namespace warplog::gpu
