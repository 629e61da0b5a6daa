// The front end's kinds in the back ends' terms.
#pragma once

#include "frontend/program.hpp"
#include "relational/scalar.hpp"

namespace warplog::planner {

constexpr relational::Domain domain_of(frontend::Kind kind) {
  switch (kind) {
    case frontend::Kind::Unsigned:
      return relational::Domain::Unsigned;
    case frontend::Kind::Float:
      return relational::Domain::Float;
    case frontend::Kind::Symbol:
      return relational::Domain::Symbol;
    default:
      return relational::Domain::Signed;
  }
}

}  // namespace warplog::planner
