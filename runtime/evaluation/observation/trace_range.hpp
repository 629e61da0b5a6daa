#pragma once

namespace warplog::runtime {

/// Marks its lifetime, on this thread, for tools that listen to NVTX. In a build without CUDA it does nothing.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();
};

}  // namespace warplog::runtime
