#pragma once

#include <string_view>

namespace warplog {

/// `MAJOR.MINOR.PATCH`.
[[nodiscard]] std::string_view version();

/// Whether this build has the GPU back end. It says nothing about the machine.
[[nodiscard]] bool built_with_cuda();

}  // namespace warplog
