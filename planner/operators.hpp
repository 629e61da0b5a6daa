// The front end's operators and kinds in the back ends' terms.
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

// Neither folder may include the other, so each lists the operators, in the same order.
static_assert(static_cast<int>(frontend::Operator::Max) == static_cast<int>(relational::Operation::Max));

constexpr relational::Operation operation_of(frontend::Operator op) { return static_cast<relational::Operation>(op); }
constexpr frontend::Operator operator_of(relational::Operation op) { return static_cast<frontend::Operator>(op); }

}  // namespace warplog::planner
