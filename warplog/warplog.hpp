// All of the public library. docs/cpp.md describes it.
#pragma once

#include "warplog/database.hpp"  // IWYU pragma: export
#include "warplog/version.hpp"   // IWYU pragma: export
