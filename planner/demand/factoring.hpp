// The shapes of recursion in which a call needs no calls of its own to be answered, only one search.
#pragma once

#include <span>

#include "planner/rule.hpp"

namespace warplog::planner {

/// How a rule of a relation that is recursive by itself treats the columns that a call binds.
enum class Linearity : std::uint8_t {
  Exit,   ///< It is not recursive.
  Left,   ///< It carries them through, and does not look at them.
  Right,  ///< It does that with the other columns, and finds the next bound values without risking an error.
  Other,
};

Linearity linearity_of(const frontend::Rule& rule, ColumnSet bound);

/// The columns that every recursive atom has in common with its head.
ColumnSet carried_columns(std::span<const frontend::Rule> rules);
bool can_factor(std::span<const frontend::Rule> rules, ColumnSet bound);

}  // namespace warplog::planner
