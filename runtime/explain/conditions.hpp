// A rule's body as a list of conditions, in an order in which they can be tried once the head is known.
#pragma once

#include <vector>

#include "frontend/program.hpp"

namespace warplog::runtime {

struct Condition {
  frontend::Body body;      ///< Has one literal.
  std::vector<bool> bound;  ///< For each variable, whether it has a value after this.
};

/// For each variable, whether the head has it.
std::vector<bool> bound_by_head(const frontend::Rule& rule);

/// Atoms come as they were written, but for those that would make a product, and the rest as soon as they can.
/// Counters, and what waits for them, are left out, as they would not give the same numbers again.
std::vector<Condition> order_conditions(const frontend::Rule& rule);

void append(frontend::Body& body, const frontend::Body& more);

}  // namespace warplog::runtime
