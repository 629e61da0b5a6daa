// What all modules share. The command has a C++ runtime of its own, so no exception and no container passes between a
// module and its caller.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

/// Declares the one function of a module, which returns its interface. A changed interface needs a new name.
#define WARPLOG_MODULE_ENTRY extern "C" __attribute__((visibility("default"))) const void*

namespace warplog::modules {

/// Why a call returned false or null.
struct Failure {
  std::array<char, 512> message{};
  std::size_t line = 0;  ///< Counted from 1, if it is known.

  void set(std::string_view text) { message.at(text.copy(message.data(), message.size() - 1)) = '\0'; }
  [[nodiscard]] std::string_view text() const { return message.data(); }
};

}  // namespace warplog::modules
