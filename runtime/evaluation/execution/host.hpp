#pragma once

#include <span>

#include "frontend/program.hpp"
#include "runtime/functions/host_functions.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// What the host answers requests with.
struct Host {
  SymbolTable& symbols;
  HostFunctions& functions;
  std::span<const frontend::ValueType> types;
  unsigned threads = 1;
  std::uint64_t next_number = 0;  ///< Of autoinc.
};

}  // namespace warplog::runtime
