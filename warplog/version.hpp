#pragma once

#include <string_view>

#include "warplog/export.hpp"

namespace warplog {

/// `MAJOR.MINOR.PATCH`.
[[nodiscard]] WARPLOG_API std::string_view version();

/// Whether this build has the GPU back end. It says nothing about the machine.
[[nodiscard]] WARPLOG_API bool built_with_cuda();

}  // namespace warplog
