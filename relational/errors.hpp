// What a back end throws. Misuse of an interface is a std::logic_error.
#pragma once

#include <stdexcept>
#include <string>

namespace warplog::relational {

/// The memory budget, or the machine, has no room. Nothing is damaged, and a smaller request may succeed.
class OutOfMemory : public std::runtime_error {
 public:
  explicit OutOfMemory(const std::string& message, bool is_by_limit = false)
      : std::runtime_error(message), is_by_limit(is_by_limit) {}

  bool is_by_limit;  ///< The user's limit refused it, so other memory would not help.
};

/// There is no device that this build can use; the message says why.
class DeviceUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device failed, and its state cannot be trusted.
class DeviceFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warplog::relational
