#pragma once

namespace warplog::cli {

/// From now on, a library's functor that throws, crashes or exits is named with its arguments. It must be called on the
/// thread that evaluates, to cover a stack overflow.
void guard_functors();

}  // namespace warplog::cli
