#include "warplog/receipt.hpp"

#include <stdexcept>

namespace warplog {

std::string_view to_string(Status status) {
  switch (status) {
    case Status::Converged:
      return "converged";
    case Status::IterationLimit:
      return "iteration_limit";
    case Status::MemoryLimit:
      return "memory_limit";
    case Status::TimeLimit:
      return "time_limit";
    case Status::Cancelled:
      return "cancelled";
    case Status::ArithmeticError:
      return "arithmetic_error";
    case Status::ListenerFailed:
      return "listener_failed";
    case Status::Oscillates:
      return "oscillates";
  }
  throw std::invalid_argument("not a status");
}

std::string_view to_string(Device device) {
  switch (device) {
    case Device::Auto:
      return "auto";
    case Device::Gpu:
      return "gpu";
    case Device::Cpu:
      return "cpu";
  }
  throw std::invalid_argument("not a device");
}

}  // namespace warplog
