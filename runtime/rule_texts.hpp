#pragma once

#include <span>

#include "frontend/draft.hpp"
#include "warplog/profile.hpp"

namespace warplog::runtime {

/// Gives each rule of a profile its text: one of `written` or, failing that, its lines in its file.
void add_rule_texts(Profile& profile, const frontend::Program& program, std::span<const frontend::WrittenRule> written);

}  // namespace warplog::runtime
