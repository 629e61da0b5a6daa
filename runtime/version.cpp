#include "warplog/version.hpp"

namespace warplog {

std::string_view version() { return WARPLOG_VERSION; }

bool built_with_cuda() {
#ifdef WARPLOG_WITH_CUDA
  return true;
#else
  return false;
#endif
}

}  // namespace warplog
