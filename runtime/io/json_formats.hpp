#pragma once

#include "runtime/io/format.hpp"

namespace warplog::runtime {

extern const Format kJsonFile;
extern const Format kJsonConsole;

}  // namespace warplog::runtime
