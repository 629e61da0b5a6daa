// Where a recursion only passes a value on, and subsumption keeps each key's best, a key gets the best of the seeds
// that reach it, in whichever order they start. If all start together, a key may improve once for each step of a long
// path. So the best few start first, and most of the others are beaten on arrival.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "planner/schema.hpp"

namespace warplog::planner {

/// Each stage takes the seeds within this power of two's share of their range. After them come all.
inline constexpr std::array kStageShifts{15, 10, 5};

/// The column of the value, if the relation's rules are of that kind. `champion` stands for its subsumption.
std::optional<u32> passed_column(std::span<const frontend::Rule* const> rules, const Rule& champion);

/// `extremes(least, greatest)` of the seeds' column.
frontend::Rule extremes_rule(RelationId extremes, RelationId seeds, u32 column, const Schema& schema,
                             const frontend::Position& position);

/// Keeps a rule that copies the seeds to those of one stage.
void keep_best(frontend::Rule& copy, u32 column, RelationId extremes, const Rule& champion, int shift);

}  // namespace warplog::planner
