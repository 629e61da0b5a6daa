#pragma once

#include <cstdint>

namespace warplog::cli {

enum class ExitStatus : std::uint8_t {
  Success = 0,
  Error = 1,  ///< In the program or its facts, or while evaluating.
  Usage = 2,
  Limit = 3,          ///< On rounds or memory.
  Interrupted = 130,  ///< As a shell reports Ctrl-C.
  ClosedPipe = 141,
};

}  // namespace warplog::cli
