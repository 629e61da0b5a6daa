#pragma once

#include "runtime/io/format.hpp"

namespace warplog::runtime {

/// `IO=file`.
extern const Format kTextFile;
/// `IO=stdin` and `IO=stdout`.
extern const Format kTextConsole;

}  // namespace warplog::runtime
