#pragma once

#include "relational/errors.hpp"
#include "runtime/evaluation/query_context.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {

/// Within a handler: turns the engine's exception into the library's, and passes any other on.
[[noreturn]] inline void rethrow_as_public() {
  try {
    throw;
  } catch (const relational::OutOfMemory& error) {
    throw MemoryError(error.what());
  } catch (const relational::DeviceUnavailable& error) {
    throw DeviceUnavailableError(error.what());
  } catch (const relational::DeviceFailure& error) {
    throw DeviceFailureError(error.what());
  } catch (const QueryFailed& error) {
    throw QueryError(error.what());
  }
}

}  // namespace warplog::runtime
