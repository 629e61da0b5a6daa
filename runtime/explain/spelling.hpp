#pragma once

#include <string>

#include "runtime/explain/explainer.hpp"

namespace warplog::runtime {

[[nodiscard]] Row values_of(const Explainer& explainer, const Fact& fact);
[[nodiscard]] std::string spell(const Explainer& explainer, const Fact& fact);

/// Part of a rule's body, with the values that its variables have.
[[nodiscard]] std::string spell(const Explainer& explainer, const frontend::Rule& rule, const frontend::Body& part,
                                const Binding& binding);

}  // namespace warplog::runtime
