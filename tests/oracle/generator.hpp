#pragma once

#include <cstdint>

#include "tests/oracle/model.hpp"

namespace warplog::oracle {

struct Features {
  /// Adds a stratum that negates or aggregates over itself. Most such converge, some oscillate, and a few never end.
  bool iteration = false;
};

/// A program with its facts, the same for the same seed. It is well typed and safe, and never needs to divide by zero.
/// Without iteration it is stratified, and has a finite solution that no order of evaluation changes.
[[nodiscard]] Program generate_program(std::uint64_t seed, Features features = {});

}  // namespace warplog::oracle
