#include "gpu/large_block.hpp"

#include <algorithm>
#include <utility>

#include "gpu/driver.hpp"

namespace warplog::gpu {
namespace {

/// A new block has addresses for this many times its size. Addresses for the whole device would run out after about a
/// thousand blocks, so only the few that outgrow these get that many.
constexpr u64 kRoomToGrow = 32;

}  // namespace

MemoryGeometry::MemoryGeometry(const Device& device) {
  const ContextScope scope = device.enter();
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device.number()};
  check(driver().granularity(&granularity, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM), "describing its memory");
  u64 free_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &device_bytes), "describing its memory");
  device_bytes = relational::divide_up(device_bytes, granularity) * granularity;
}

/// Physical memory.
class LargeBlock::Piece {
 public:
  Piece(CUmemGenericAllocationHandle memory, u64 size) : handle(memory), bytes(size) {}
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;
  ~Piece() { check_later(driver().release(handle)); }

  const CUmemGenericAllocationHandle handle;
  const u64 bytes;
};

class LargeBlock::AddressRange {
 public:
  AddressRange(CUdeviceptr first, u64 size) : base(first), bytes(size) {}
  AddressRange(const AddressRange&) = delete;
  AddressRange& operator=(const AddressRange&) = delete;
  ~AddressRange() {
    u64 begin = 0;
    for (const u64 end : ends_) {
      check_later(driver().unmap(base + begin, end - begin));
      begin = end;
    }
    check_later(driver().unreserve(base, bytes));
  }

  [[nodiscard]] u64 mapped_bytes() const { return ends_.empty() ? 0 : ends_.back(); }

  bool append(const Piece& piece, const CUmemLocation& location) {
    const CUdeviceptr address = base + mapped_bytes();
    if (!found_room(driver().map(address, piece.bytes, 0, piece.handle, 0))) return false;
    const CUmemAccessDesc access{location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (!found_room(driver().set_access(address, piece.bytes, &access, 1))) {
      check(driver().unmap(address, piece.bytes), "mapping memory");
      return false;
    }
    ends_.push_back(mapped_bytes() + piece.bytes);
    return true;
  }

  const CUdeviceptr base;
  const u64 bytes;

 private:
  std::vector<u64> ends_;
};

LargeBlock::LargeBlock(const MemoryGeometry& geometry) : geometry_(geometry) {}
LargeBlock::LargeBlock(LargeBlock&&) noexcept = default;
LargeBlock::~LargeBlock() = default;

void* LargeBlock::address() const { return reinterpret_cast<void*>(range_->base); }

bool LargeBlock::grow(u64 bytes, cudaStream_t stream) {
  const u64 begin = range_ ? range_->mapped_bytes() : 0;
  const u64 end = relational::divide_up(bytes, geometry_.granularity) * geometry_.granularity;
  if (end <= begin) return true;
  CUmemGenericAllocationHandle memory = 0;
  if (end > geometry_.device_bytes || !found_room(driver().create(&memory, end - begin, &geometry_.properties, 0)))
    return false;
  auto piece = std::make_unique<Piece>(memory, end - begin);

  const CUmemLocation& location = geometry_.properties.location;
  if (!range_ || end > range_->bytes) {
    std::unique_ptr<AddressRange> larger = reserve_addresses(end);
    const auto append = [&](const auto& next) { return larger->append(*next, location); };
    if (!larger || !std::ranges::all_of(pieces_, append) || !append(piece)) return false;
    if (range_) check(cudaStreamSynchronize(stream), "mapping memory");
    range_ = std::move(larger);
  } else if (!range_->append(*piece, location)) {
    return false;
  }
  pieces_.push_back(std::move(piece));
  return true;
}

std::unique_ptr<LargeBlock::AddressRange> LargeBlock::reserve_addresses(u64 bytes) const {
  const u64 wished = range_ ? geometry_.device_bytes : std::min(kRoomToGrow * bytes, geometry_.device_bytes);
  // The process may have a limit on its addresses.
  for (const u64 size : {wished, bytes})
    if (CUdeviceptr base = 0; found_room(driver().reserve(&base, size, 0, 0, 0)))
      return std::make_unique<AddressRange>(base, size);
  return nullptr;
}

}  // namespace warplog::gpu
