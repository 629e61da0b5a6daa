// A plan as the tables that workers interpret.
//
// A rule is a run of steps that begins with a scan and ends with an emit, a kill or a raise. A batch of bindings is
// kept in slots, each with one value for every lane. Each level has slots of its own, and copies into them the values
// that later steps still need.
#pragma once

#include "relational/bounds.hpp"

namespace warplog::relational {

enum class StepKind : u8 {
  // These open a level.
  Scan,       ///< Reads the rows of relation `target`.
  Expand,     ///< Pairs each binding with the entries under its key in index `target`.
  Enumerate,  ///< Pairs each binding with the sequence that its `count` operands describe.
  Multiply,   ///< Runs a whole rule on bit rows, from the runs of index `target`. See product.hpp.
  Search,     ///< Pairs each binding with the rows of ordered index `target` that may lie within its bounds.

  // These narrow the batch or give it a value.
  Constant,    ///< Sets `result`.
  Compute,     ///< Sets `result` from two operands. It drops a binding that would divide by zero.
  Filter,      ///< Keeps the bindings whose two operands pass the test.
  Probe,       ///< Keeps the bindings whose key is in, or is not in, relation or index `target`.
  Measure,     ///< Sets `result` to the number of entries under the key in index `target`.
  Distinct,    ///< Drops bindings whose key duplicate filter `target` has seen.
  Round,       ///< Sets `result` to the rounds that the loop has finished.
  Pack,        ///< Sets `result` to the record of the operands, in relation `target`.
  Unpack,      ///< Reads the fields of a record of relation `target`, and drops nil.
  Ask,         ///< Sets `result` from the answer to the operands, a request of relation `target`, if it has come.
  Alive,       ///< Keeps the bindings whose operand is a living row of relation `target`.
  Segments,    ///< Sets `result` to the number of segments of ordered index `target`, with any tail.
  Summarise,   ///< Searches, and sets `result` to the summary of the matches. Without any, it drops the binding.
  InSequence,  ///< Keeps the bindings whose last operand is in the sequence that the others describe.
  Track,       ///< Begins a test for which one match is enough, and which has `constant` asks. See first_match.hpp.
  Found,       ///< Ends it.
  Improves,    ///< Keeps those whose last operand beats column `constant` of their key's champion in index `target`.
  Loses,       ///< Keeps those whose operand is a row that has lost, by the `count` indexes from `target` on.

  // These end a rule.
  Emit,   ///< Adds the operands as a row of relation `target`.
  Kill,   ///< The operand is a row of relation `target`, which dies.
  Raise,  ///< Ends the launch with an error in rule `target`, about its `count` operands: none or one.
  Fold,   ///< Folds the second operand into the answer to the first, a request of memo `target`.
};

WARPLOG_SHARED constexpr bool opens_level(StepKind kind) { return kind <= StepKind::Search; }
WARPLOG_SHARED constexpr bool ends_rule(StepKind kind) { return kind >= StepKind::Emit; }

/// What a worker must be able to run. The less it is, the fewer registers its kernel needs.
enum class KernelVariant : u8 { Chains, Basic, Full };

/// Most plans have only these steps.
WARPLOG_SHARED constexpr bool is_basic(StepKind kind) {
  return kind != StepKind::Enumerate && kind != StepKind::Multiply && kind != StepKind::Search &&
         (kind <= StepKind::Distinct || kind == StepKind::Emit);
}

/// What an ask takes from an answer.
enum class Reply : u8 {
  Value,        ///< Its value. If it has none, the binding is dropped.
  ValueOrZero,  ///< Its value, or 0.
  Existence,    ///< 1 if it has a value, or 0.
  // These are also how a fold makes it.
  Total,  ///< The sum of the values.
  Least,  ///< The least value. If there is none, the binding is dropped.
  Greatest,
};

/// Which of a relation's rows an atom reads. A lookup may read more, which costs time but changes no answer.
enum class Version : u8 { Full, Delta, Old, Unanswered };

using Slot = u32;

/// Into slot `to`: a slot of the level above, a column of a row, or a part of an entry's payload.
struct Move {
  u32 from = 0;
  Slot to = 0;
  bool operator==(const Move&) const = default;
};

/// In place of a column: the number of the row.
constexpr u32 kRowNumber = ~0U;

constexpr Slot kNoSlot = ~0U;

/// In place of a slot: the value that a sieved expand reads.
constexpr Slot kSievedValue = ~0U;

struct alignas(16) Step {
  StepKind kind = StepKind::Scan;
  Version version = Version::Full;
  Operator operation = Operator::Add;
  Test test = Test::Equal;
  Domain domain = Domain::Signed;
  Reply reply = Reply::Value;
  bool negated = false;
  bool in_index = false;
  u32 target = 0;
  u32 operands = 0;  ///< Where this step's begin in `Code::operands`.
  u32 moves = 0;     ///< Where its copies begin in `Code::moves`. Its reads follow them.
  u32 copy_count = 0;
  u32 read_count = 0;
  u32 count = 0;
  /// Opening a level keeps the ends of the bindings' runs here, and their origins in the next slot: the last of theirs.
  /// A search keeps their thresholds in the slot before.
  Slot result = 0;
  /// Of an expand: 0, or how far ahead the lookup is that its matches are sieved by. After its own operands it has that
  /// one's, as slots of the level above.
  u32 sieve = 0;
  Value constant = 0;
  /// From a track to its found: the slot of its cells, and that of its result (in the level above, if it opens one).
  Slot found = kNoSlot;
  Slot tracked = kNoSlot;
  // Of a search.
  Bound bounds[kMostBounds] = {};
  u8 bound_count = 0;
  bool in_segments = false;
  bool descends = false;
  bool is_in_order = false;    ///< Of a found: the first match is the least or the greatest, so none is dropped.
  bool only_finds = false;     ///< Of a pack: it makes no record, and drops the binding if there is none.
  bool is_transposed = false;  ///< Of a product's emit: the key of its rows is the second column.

  bool operator==(const Step&) const = default;
};

/// The target of a scan that gives one empty binding.
constexpr u32 kNoRelation = ~0U;

/// The parts of a round, in order. The delta moves after the first, and the others judge it.
enum class Phase : u8 {
  Derive,
  Choose,  ///< Rows that compete for a key.
  Reject,  ///< New rows that others subsume.
  Retire,  ///< Rows that the remaining new ones subsume.
};

/// Indexes may share one.
WARPLOG_SHARED constexpr u32 index_bit(u32 index) { return 1U << index % 32; }

constexpr u32 kNoProduct = ~0U;

struct RuleEntry {
  u32 first_step = 0;
  Phase phase = Phase::Derive;
  bool asks = false;
  bool folds = false;  ///< It answers the requests of an aggregate, in whichever phase they are made.
  /// The rules of a round derive tier after tier, so a row's place in its log tells which tier was first to have it.
  u32 tier = 0;
  u32 late_delta = kNoRelation;   ///< If the rule looks its delta up, and does not scan it: whose that is.
  u32 product = kNoProduct;       ///< The multiply that takes the rule's delta where that is dense.
  u32 indexes = 0;                ///< Those that it reads, by `index_bit`.
  bool is_done_by_index = false;  ///< A contest of one key has removed its losers once its index is up to date.

  bool operator==(const RuleEntry&) const = default;
};

/// How to compare values by their content.
struct Shape {
  Domain domain = Domain::Signed;
  u32 table = kNoRelation;  ///< The relation that holds them, if they are records.
  u32 parts = 0;            ///< Where the shapes of the fields, or of each branch's payload, begin.
  u32 branches = 0;

  bool operator==(const Shape&) const = default;
};

struct Code {
  const RuleEntry* rules = nullptr;
  const Step* steps = nullptr;
  const Slot* operands = nullptr;
  const Move* moves = nullptr;
  const Shape* shapes = nullptr;
  u32 rule_count = 0;
  u8 phases = 0;  ///< A bit for each that has rules.
};

}  // namespace warplog::relational
