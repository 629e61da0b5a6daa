// The flat program as text.
#pragma once

#include <string>
#include <string_view>

#include "frontend/program.hpp"

namespace warplog::frontend {

/// As a program writes them: `+`, `band`, `<=`, `unsigned`.
[[nodiscard]] std::string_view spelling(Operator op);
[[nodiscard]] std::string_view spelling(Comparator op);
[[nodiscard]] std::string_view spelling(Kind kind);

/// One line, without a line end.
[[nodiscard]] std::string to_string(const Program& program, const Rule& rule);

/// Declarations, directives, facts and rules, as a program that means the same.
[[nodiscard]] std::string to_string(const Program& program);

}  // namespace warplog::frontend
