#pragma once

#include "planner/rule.hpp"

namespace warplog::planner {

/// Substitutes equalities, so that they become joins and keys, and turns variables that occur once into wildcards.
Rule simplify(Rule rule);

}  // namespace warplog::planner
