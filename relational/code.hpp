// A plan as the tables that workers interpret.
//
// A rule is a run of steps that begins with a scan and ends with an emit or a raise. A batch of bindings is kept in
// slots, each with one value for every lane. The scan and each expand open a level, which has slots of its own and
// copies into them the values that later steps still need.
#pragma once

#include "relational/scalar.hpp"

namespace warplog::relational {

enum class StepKind : u8 {
  Scan,      ///< Reads the rows of relation `target`.
  Expand,    ///< Pairs each binding with the entries under its key in index `target`.
  Constant,  ///< Sets `result`.
  Compute,   ///< Sets `result` from two operands. It drops a binding that would divide by zero.
  Filter,    ///< Keeps the bindings whose two operands pass the test.
  Probe,     ///< Keeps the bindings whose key is in, or is not in, relation or index `target`.
  Distinct,  ///< Drops bindings whose key duplicate filter `target` has seen.
  Emit,      ///< Adds the operands as a row of relation `target`.
  Raise,     ///< Ends the launch with a division by zero in rule `target`.
};

/// Which of a relation's rows an atom reads. Reading more than the old rows costs time but changes no answer.
enum class Version : u8 { Full, Delta, Old };

using Slot = u32;

/// Into slot `to`: a slot of the level above, a column of a row, or a part of an entry's payload.
struct Move {
  u32 from = 0;
  Slot to = 0;
  bool operator==(const Move&) const = default;
};

struct alignas(16) Step {
  StepKind kind = StepKind::Scan;
  Version version = Version::Full;
  Operation operation = Operation::Add;
  Test test = Test::Equal;
  Domain domain = Domain::Signed;
  bool negated = false;
  bool in_index = false;
  u32 target = 0;
  u32 operands = 0;  ///< Where this step's begin in `Code::operands`.
  u32 moves = 0;     ///< Where its copies begin in `Code::moves`. Its reads follow them.
  u32 copy_count = 0;
  u32 read_count = 0;
  /// An expand keeps the ends of the bindings' runs here, and their origins in the next slot: the last of their level.
  Slot result = 0;
  Value constant = 0;

  bool operator==(const Step&) const = default;
};

/// The target of a scan that gives one empty binding.
constexpr u32 kNoRelation = ~0U;

struct Code {
  const u32* rules = nullptr;  ///< The first step of each.
  const Step* steps = nullptr;
  const Slot* operands = nullptr;
  const Move* moves = nullptr;
  u32 rule_count = 0;
};

}  // namespace warplog::relational
