// The library only borrows what it calls back, as the garbage collector cannot see a reference from C++. The owner is
// the `Callbacks` object of the Python database, which outlives every call into the library.
#pragma once

#include <memory>

#include "python/native/bindings.hpp"
#include "warplog/database.hpp"

namespace warplog::python {

[[nodiscard]] Functor make_functor(nb::handle function);
[[nodiscard]] std::shared_ptr<DebugListener> make_listener(nb::handle callbacks);

/// What a listener raised in the run that this thread has just made, or None.
[[nodiscard]] nb::object take_listener_error();

}  // namespace warplog::python
