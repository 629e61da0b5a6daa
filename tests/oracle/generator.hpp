#pragma once

#include <cstdint>

#include "tests/oracle/model.hpp"

namespace warplog::oracle {

/// A program with its facts, the same for the same seed. It is well typed, safe and stratified, has a finite solution
/// that no order of evaluation changes, and never needs to divide by zero.
[[nodiscard]] Program generate_program(std::uint64_t seed);

}  // namespace warplog::oracle
