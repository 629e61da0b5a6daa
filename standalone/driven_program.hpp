#pragma once

#include <functional>
#include <string>

#include "standalone/image.hpp"

namespace warplog::standalone {

struct Profiling {
  /// Asked before each run. If it is empty, the file is the one that the image names, if any.
  const std::string& file;
  std::function<void(const Receipt& receipt, const std::string& file)> write;
};

/// Soufflé's interface for drivers, on a session that keeps only what the outputs need. The caller deletes it.
[[nodiscard]] souffle::SouffleProgram* open_driven_program(const Image& image, Profiling profiling);

}  // namespace warplog::standalone
