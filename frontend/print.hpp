// The flat program as text.
#pragma once

#include <string>
#include <string_view>

#include "frontend/program.hpp"

namespace warplog::frontend {

[[nodiscard]] std::string string_literal(std::string_view bytes);

/// Without an exponent, since the syntax has none.
[[nodiscard]] std::string float_literal(double value);

/// As a program writes them: `+`, `band`, `<=`, `unsigned`.
[[nodiscard]] std::string_view spelling(Operator op);
[[nodiscard]] std::string_view spelling(Comparator op);
[[nodiscard]] std::string_view spelling(Kind kind);

/// One line, without a line end.
[[nodiscard]] std::string to_string(const Program& program, const Rule& rule);

/// Some conditions, with the names that the rule gives their variables.
[[nodiscard]] std::string to_string(const Program& program, const Rule& rule, const Body& part);

/// Declarations, directives, facts and rules, in the language's syntax as far as that goes. A branch with variables
/// shows as its records, a constant record outside an atom as `#NUMBER`, and `match` and `contains` as functions.
[[nodiscard]] std::string to_string(const Program& program);

}  // namespace warplog::frontend
