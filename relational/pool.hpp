// The memory that holds relations: who owns it, and how much there may be.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "relational/portable.hpp"

namespace warplog::relational {

/// A back end's source of memory, aligned to a cache line.
class Allocator {
 public:
  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() = default;

  /// Null if there is no room.
  virtual void* acquire(u64 bytes) = 0;
  /// Makes a block larger without copying it, and returns its address. Null if it cannot.
  virtual void* extend(void* block, u64 bytes, u64 new_bytes) = 0;
  virtual void release(void* block, u64 bytes) noexcept = 0;
  /// Lets go of the blocks that only unfinished work keeps alive.
  virtual void reclaim() {}
  /// How much a pool that holds `held` bytes could hold in all, if that changes as others take and free memory.
  virtual std::optional<u64> measure_budget(u64 /*held*/) { return std::nullopt; }
  [[nodiscard]] virtual bool is_host_memory() const { return true; }
};

class Pool;

/// Bytes from a pool. They go back when the buffer and every hold on them are gone.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&&) noexcept = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() = default;

  [[nodiscard]] void* data() const;
  [[nodiscard]] u64 bytes() const;

 private:
  friend class Pool;
  struct Block;
  std::shared_ptr<Block> block_;
};

/// Counts a back end's memory against a budget. It must outlive its buffers, and serves one thread at a time.
class Pool {
 public:
  using Hold = std::shared_ptr<const void>;

  /// `budget_name` is for messages, and must be a literal.
  Pool(Allocator& allocator, u64 budget, const char* budget_name)
      : allocator_(allocator), budget_(budget), budget_name_(budget_name) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() = default;

  /// Throws OutOfMemory.
  Buffer allocate(u64 bytes);
  /// Enlarges the buffer with no copy, if the allocator can. Its address may change.
  bool extend(Buffer& buffer, u64 bytes);
  /// Keeps alive the buffer that contains the address. Empty if the pool has none there.
  [[nodiscard]] Hold hold(const void* address) const;
  /// The size of that buffer, or 0.
  [[nodiscard]] u64 bytes_around(const void* address) const;

  /// Counts this much of the host's memory, in place of the last such amount. On a GPU, it counts only against the
  /// limit. Throws OutOfMemory.
  void charge(u64 bytes);

  /// What another back end holds for the same run. It counts against the limit, and in the peak.
  void set_other_bytes(u64 bytes) { other_bytes_ = bytes; }

  /// Asks the allocator for the budget again, as a shortage does.
  void measure_budget();
  /// It counts as far as it is below the budget.
  void set_limit(u64 bytes) { limit_ = bytes; }
  /// Makes the device seem no larger than this. Unlike the limit, it counts only the pool's own buffers.
  void set_capacity(u64 bytes) { capacity_ = bytes; }
  /// What its buffers may take in all, whatever the limit.
  [[nodiscard]] u64 capacity() const { return lesser(budget_, capacity_); }
  [[nodiscard]] u64 used() const { return used_; }
  [[nodiscard]] u64 buffer_bytes() const { return used_ - charged_; }
  [[nodiscard]] u64 peak() const { return peak_; }
  [[nodiscard]] u64 buffer_peak() const { return buffer_peak_; }
  /// The same since it was last called.
  u64 take_recent_peak() { return std::exchange(recent_peak_, buffer_bytes()); }
  [[nodiscard]] u64 available() const { return greater(lesser(own_budget(), own_limit()), used_) - used_; }

 private:
  friend class Buffer;

  /// With what is charged.
  [[nodiscard]] u64 own_budget() const {
    return lesser(capacity() + charged_, allocator_.is_host_memory() ? budget_ : ~u64{0});
  }
  [[nodiscard]] u64 own_limit() const { return limit_ - lesser(limit_, other_bytes_); }
  bool make_room(u64 bytes);
  [[noreturn]] void refuse(u64 bytes);
  void record(const std::shared_ptr<Buffer::Block>& block, u64 added_bytes);
  void release(void* data, u64 bytes) noexcept;

  Allocator& allocator_;
  u64 budget_;
  const char* budget_name_;
  u64 limit_ = ~u64{0};
  u64 capacity_ = ~u64{0};
  u64 charged_ = 0;
  u64 other_bytes_ = 0;
  u64 used_ = 0;
  u64 peak_ = 0;
  u64 buffer_peak_ = 0;
  u64 recent_peak_ = 0;
  std::map<const void*, std::weak_ptr<Buffer::Block>> blocks_;
};

}  // namespace warplog::relational
