#pragma once

#include <string>

#include "runtime/explain/explainer.hpp"

namespace warplog::runtime {

[[nodiscard]] Row values_of(const Explainer& explainer, const Fact& fact);
[[nodiscard]] std::string spell(const Explainer& explainer, const Fact& fact);

/// Part of a rule's body, with the values that its variables have.
[[nodiscard]] std::string spell(const Explainer& explainer, const frontend::Rule& rule, const frontend::Body& part,
                                const Binding& binding);

/// Of a part that holds, and its spelling. Facts show their records, and a value's equality with itself says nothing.
[[nodiscard]] bool is_worth_showing(const frontend::Body& part, const std::string& text);

}  // namespace warplog::runtime
