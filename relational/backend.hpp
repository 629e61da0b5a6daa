#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "relational/jobs.hpp"
#include "relational/loop.hpp"
#include "relational/pool.hpp"

namespace warplog {
enum class GraphFlags : std::uint16_t;
}  // namespace warplog

namespace warplog::relational {

/// How a back end will run workers with frames of a given size.
struct LaunchShape {
  u32 workers = 0;
  bool needs_frames = false;  ///< Whether `Loop::frames` must be supplied.
};

/// Memory, and the means to run shared code on it. Work takes effect in the order of the calls, though only
/// `download` and `finish` wait for it. One thread at a time may call.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual Pool& pool() = 0;
  virtual Buffer allocate_zeroed(u64 bytes) = 0;

  /// Memory outside the pool, which may outlive the back end and be let go on any thread.
  virtual std::shared_ptr<void> allocate_detached(u64 bytes) = 0;

  /// The same in the host's memory, where jobs can reach it too.
  virtual std::shared_ptr<void> allocate_pinned(u64 bytes) { return allocate_detached(bytes); }

  /// The host's memory may be reused as soon as the call returns.
  virtual void upload(void* to, const void* from, u64 bytes) = 0;
  virtual void download(void* to, const void* from, u64 bytes) = 0;
  virtual void copy(void* to, const void* from, u64 bytes) = 0;

  /// Waits for all work so far.
  virtual void finish() = 0;

  /// Between an application's calls: gives back the memory that nothing needs. The next call reports a failure.
  virtual void trim() noexcept {}

  /// The CUDA stream of this back end's work, if it is a device's.
  [[nodiscard]] virtual void* stream() const { return nullptr; }
  /// Makes later work wait for what an application's stream has to do now.
  virtual void follow(void* /*stream*/) {}

  virtual void run(const Job& job) = 0;
  virtual void sort(VectorView<RowRef> list, const RowOrder& order) = 0;

  /// Unlike the rest, any thread may use these at any time.
  virtual Signals& signals() = 0;

  virtual Mailbox& mailbox() = 0;
  [[nodiscard]] virtual u32 lanes() const = 0;
  virtual LaunchShape launch_shape(const FrameShape& frame, KernelVariant variant) = 0;
  /// Whether it works out the sums of a loop's dense blocks.
  [[nodiscard]] virtual bool multiplies_blocks() const { return false; }
  /// In nanoseconds, or 0 if a launch may take any time.
  [[nodiscard]] virtual u64 launch_time_limit() const { return 0; }
  /// Turns the loop until its receipt is written. `buffers` has an address in each buffer that the loop refers to.
  /// If the loop has a mailbox, `serve` is called on this thread for each post. It must reply, and must not throw.
  virtual void launch(const Loop& loop, std::span<const void* const> buffers, const std::function<void()>& serve) = 0;

  /// If it runs loops as graphs: that of the last recursive one, or else of any, in Graphviz's language.
  virtual std::optional<std::string> draw_graph(GraphFlags /*flags*/) { return std::nullopt; }
};

}  // namespace warplog::relational
