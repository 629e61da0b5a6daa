#pragma once

#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {

/// A proof as lines. If it was cut, the last of them says to raise the depth with `deeper` and a number. Throws
/// QueryError, which points to `whynot` if the fact does not hold.
[[nodiscard]] std::string describe_proof(Database& database, const std::string& fact, const WhyOptions& options,
                                         std::string_view deeper, std::string_view whynot);

/// Carries out `--why`.
void print_proofs(Database& database, const Arguments& arguments);

}  // namespace warplog::cli
