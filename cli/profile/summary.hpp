#pragma once

#include <iosfwd>

#include "warplog/receipt.hpp"

namespace warplog::cli {

/// A short table, with the costliest rules first. It prints nothing if the receipt has no profile.
void print_profile(const Receipt& receipt, std::ostream& stream);

}  // namespace warplog::cli
