// The two ways to run a C preprocessor. The last of the arguments is the file, which messages call `name`.
#pragma once

#include <string>
#include <vector>

#include "frontend/source/preprocess.hpp"

namespace warplog::frontend {

/// The one that is linked in, run in a child process. Throws `std::system_error` if that cannot be started.
[[nodiscard]] Preprocessed run_mcpp(std::vector<std::string> arguments, const std::string& name);

/// Another program. `command` is split into words at spaces outside quotes, and no shell sees it. Throws
/// `std::system_error` if it cannot be started.
[[nodiscard]] Preprocessed run_command(const std::string& command, const std::vector<std::string>& arguments,
                                       const std::string& name);

/// As `main` takes them, with a null after the last.
[[nodiscard]] inline std::vector<char*> argument_vector(std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace warplog::frontend
