// Runs, with their options, receipts and profiles as Python has them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "python/native/bindings.hpp"
#include "python/native/interruption.hpp"
#include "warplog/receipt.hpp"

namespace warplog::python {

inline std::optional<std::chrono::duration<double>> to_duration(std::optional<double> seconds) {
  return seconds ? std::optional(std::chrono::duration<double>(*seconds)) : std::nullopt;
}

/// Calls `run` as `interruptibly` does, and returns its Receipt with its Profile or None.
nb::tuple run_interruptibly(const Cancellation& cancellation, RunOptions options,
                            const std::function<Receipt(const RunOptions&)>& run);

}  // namespace warplog::python
