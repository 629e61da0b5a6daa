#pragma once

#include <functional>

#include "runtime/functions/host_functions.hpp"
#include "runtime/io/dictionary.hpp"
#include "warplog/database.hpp"

namespace warplog::runtime {

/// An application's functor as one of encoded values. It asks for a dictionary at each call, as the program may change.
[[nodiscard]] SuppliedFunctor adapt_functor(Functor functor, const frontend::Functor& declaration,
                                            std::function<Dictionary()> dictionary);

}  // namespace warplog::runtime
