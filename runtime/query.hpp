#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/session.hpp"

namespace warplog::runtime {

/// Throws ProgramError.
[[nodiscard]] std::shared_ptr<const PreparedQuery> prepare_query(Session& session, const std::string& text,
                                                                 const std::vector<std::string>& parameters);

}  // namespace warplog::runtime
