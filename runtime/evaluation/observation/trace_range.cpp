#include "runtime/evaluation/observation/trace_range.hpp"

#ifdef WARPLOG_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace warplog::runtime {

#ifdef WARPLOG_WITH_CUDA
TraceRange::TraceRange(const char* name) { nvtxRangePushA(name); }
TraceRange::~TraceRange() { nvtxRangePop(); }
#else
TraceRange::TraceRange(const char* /*name*/) {}
TraceRange::~TraceRange() = default;
#endif

}  // namespace warplog::runtime
