#pragma once

#include <cstdint>
#include <string>

#include "tests/oracle/model.hpp"

namespace warplog::oracle {

/// The program in Soufflé's syntax, with every relation an output. The seed shuffles rules and literals, whose order
/// must not matter.
[[nodiscard]] std::string print_program(const Program& program, std::uint64_t seed);

[[nodiscard]] std::string print_rule(const Program& program, const Rule& rule, std::uint64_t seed);

/// The rows as an output file holds them.
[[nodiscard]] std::string print_rows(const Rows& rows);

}  // namespace warplog::oracle
