#pragma once

#include <string_view>

namespace warplog {

/// The first line of a program that Database::save has written, without its line end. Loading recognises one by it.
inline constexpr std::string_view kSavedHeading = "// Saved by warplog, with its facts beside it.";

}  // namespace warplog
