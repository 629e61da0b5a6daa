// What the language's operators, comparisons, ranges and aggregates compute.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tests/oracle/model.hpp"

namespace warplog::oracle {

[[nodiscard]] Value make_number(Type type, std::int64_t number);
[[nodiscard]] Value apply_operator(Operator op, const Row& operands);
[[nodiscard]] bool holds(Comparator op, const Value& left, const Value& right);
/// The arguments are a beginning, an end and perhaps a step.
[[nodiscard]] std::vector<Value> range_elements(const Row& arguments);
/// No values have a count and a sum, but no minimum, maximum or mean.
[[nodiscard]] std::optional<Value> apply_fold(Fold fold, Type type, const std::vector<Value>& values);

}  // namespace warplog::oracle
