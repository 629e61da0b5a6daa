#include "relational/pool.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <utility>

#include "relational/errors.hpp"

namespace warplog::relational {

struct Buffer::Block {
  explicit Block(Pool& owner) : pool(owner) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    if (data != nullptr) pool.release(data, bytes);
  }

  Pool& pool;
  void* data = nullptr;
  u64 bytes = 0;
};

void* Buffer::data() const { return block_ ? block_->data : nullptr; }
u64 Buffer::bytes() const { return block_ ? block_->bytes : 0; }

Buffer Pool::allocate(u64 bytes) {
  Buffer buffer;
  if (bytes == 0) return buffer;
  buffer.block_ = std::make_shared<Buffer::Block>(*this);
  void* const data = make_room(bytes) ? allocator_.acquire(bytes) : nullptr;
  if (data == nullptr) refuse(bytes);
  buffer.block_->data = data;
  buffer.block_->bytes = bytes;
  record(buffer.block_, bytes);
  return buffer;
}

bool Pool::extend(Buffer& buffer, u64 bytes) {
  if (bytes <= buffer.bytes()) return true;
  if (!buffer.block_) return false;
  Buffer::Block& block = *buffer.block_;
  const u64 added = bytes - block.bytes;
  void* const data = make_room(added) ? allocator_.extend(block.data, block.bytes, bytes) : nullptr;
  if (data == nullptr) return false;
  blocks_.erase(block.data);
  block.data = data;
  block.bytes = bytes;
  record(buffer.block_, added);
  return true;
}

Pool::Hold Pool::hold(const void* address) const {
  auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  const auto block = (--after)->second.lock();
  return address < static_cast<const std::byte*>(block->data) + block->bytes ? block : nullptr;
}

u64 Pool::bytes_around(const void* address) const {
  const Hold block = hold(address);
  return block ? static_cast<const Buffer::Block*>(block.get())->bytes : 0;
}

void Pool::charge(u64 bytes) {
  const u64 added = bytes - lesser(bytes, charged_);
  const u64 most = lesser(own_limit(), allocator_.is_host_memory() ? budget_ : ~u64{0});
  if (added > most - lesser(most, used_) && !make_room(added)) refuse(added);
  used_ = used_ - std::exchange(charged_, bytes) + bytes;
  peak_ = greater(peak_, used_ + other_bytes_);
}

void Pool::measure_budget() { budget_ = allocator_.measure_budget(used_ - charged_).value_or(budget_); }

void Pool::refuse(u64 bytes) {
  measure_budget();
  const auto mebibytes = [](u64 amount) { return static_cast<double>(amount) / (1 << 20); };
  bytes = greater<u64>(bytes, (1 << 20) / 10);  // The least that the message can show.
  const bool is_by_limit = own_limit() <= own_budget();
  const char* const bound = is_by_limit ? "the limit" : capacity_ < budget_ ? "the device's memory" : budget_name_;
  throw OutOfMemory(fmt::format("no room for {:.1f} MiB more, with {:.1f} MiB in use; {} is {:.1f} MiB",
                                mebibytes(bytes), mebibytes(used_ + (is_by_limit ? other_bytes_ : 0)), bound,
                                mebibytes(is_by_limit ? limit_ : capacity())),
                    is_by_limit);
}

bool Pool::make_room(u64 bytes) {
  if (bytes <= available()) return true;
  allocator_.reclaim();
  measure_budget();
  return bytes <= available();
}

void Pool::record(const std::shared_ptr<Buffer::Block>& block, u64 added_bytes) {
  used_ += added_bytes;
  peak_ = greater(peak_, used_ + other_bytes_);
  buffer_peak_ = greater(buffer_peak_, buffer_bytes());
  recent_peak_ = greater(recent_peak_, buffer_bytes());
  blocks_.emplace(block->data, block);
}

void Pool::release(void* data, u64 bytes) noexcept {
  blocks_.erase(data);
  used_ -= bytes;
  allocator_.release(data, bytes);
}

}  // namespace warplog::relational
