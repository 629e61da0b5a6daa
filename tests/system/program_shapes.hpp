// Random programs, with their facts and outputs, in the shapes that particular rewrites serve.
#pragma once

#include <cstdint>
#include <string>

namespace warplog::test {

/// For demand, closures, bit rows and best-first stages.
[[nodiscard]] std::string random_recursions(std::uint64_t seed);
/// For searches, first matches, derived columns and contests.
[[nodiscard]] std::string random_searches(std::uint64_t seed);

}  // namespace warplog::test
