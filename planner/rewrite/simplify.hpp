#pragma once

#include "planner/rule.hpp"

namespace warplog::planner {

/// Substitutes equalities, so that they become joins and keys, turns variables that occur once into wildcards,
/// and finds the tested ones.
Rule simplify(Rule rule);

}  // namespace warplog::planner
