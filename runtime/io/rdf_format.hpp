// N-Triples and Turtle. A symbol is a term as N-Triples spells it.
#pragma once

#include "runtime/io/format.hpp"

namespace warplog::runtime {

extern const Format kRdf;

}  // namespace warplog::runtime
