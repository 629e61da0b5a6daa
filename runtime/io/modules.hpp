// Finds the files that are installed with the running code, and loads the optional modules among them.
#pragma once

#include <filesystem>
#include <vector>

namespace warplog::runtime {

/// The folders that may hold the `lib` and `libexec` of the running command.
[[nodiscard]] std::vector<std::filesystem::path> installation_roots();

/// Throws std::runtime_error, which says what to install.
[[nodiscard]] const void* load_module(const char* name, const char* entry);

/// One of the interfaces in modules/. A module is never unloaded.
template <class Interface>
[[nodiscard]] const Interface& load_module() {
  return *static_cast<const Interface*>(load_module(Interface::kName, Interface::kEntry));
}

}  // namespace warplog::runtime
