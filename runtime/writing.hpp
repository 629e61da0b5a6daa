#pragma once

#include <cstdint>
#include <stop_token>

#include "runtime/session.hpp"

namespace warplog::runtime {

enum class Part : std::uint8_t { AllRows, GivenFacts };

/// Sorts a relation and writes it, in the memory that the limit leaves. Throws OutputError and OutOfMemory.
void write_rows(Session& session, const Transfer& transfer, Part part, Destination& destination,
                const std::stop_token& stop);

}  // namespace warplog::runtime
