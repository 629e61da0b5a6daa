#pragma once

#include <span>

#include "frontend/compile.hpp"
#include "warplog/profile.hpp"

namespace warplog::runtime {

/// Gives each rule of a profile its text.
void add_rule_texts(Profile& profile, const frontend::Program& program, std::span<const frontend::WrittenRule> written);

}  // namespace warplog::runtime
