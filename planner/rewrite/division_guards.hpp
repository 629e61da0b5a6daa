#pragma once

#include <vector>

#include "planner/rule.hpp"

namespace warplog::planner {

/// Whether it may divide by zero.
bool may_fail(const Computation& computation);

/// A division by zero only drops its binding, so a rule's steps may run in any order. It is an error if the binding
/// passes every condition that does not need the quotient. These rules, headed kError, find such bindings.
std::vector<Rule> division_guards(const Rule& rule);

}  // namespace warplog::planner
