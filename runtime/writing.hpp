#pragma once

#include <cstdint>
#include <stop_token>

#include "runtime/session.hpp"

namespace warplog::runtime {

enum class Part : std::uint8_t { AllRows, GivenFacts };

/// Gives `use` a relation's sorted rows, and the destination as large a buffer as the limit leaves. Throws OutputError
/// and OutOfMemory.
void with_sorted_rows(Session& session, const Transfer& transfer, Part part, Destination& destination,
                      const std::stop_token& stop, const std::function<void(const RowSource&)>& use);

/// Writes those.
void write_rows(Session& session, const Transfer& transfer, Part part, Destination& destination,
                const std::stop_token& stop);

}  // namespace warplog::runtime
