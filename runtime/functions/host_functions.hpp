#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// Where the program's functors are to be found.
struct FunctorLibraries {
  std::vector<std::string> names;
  std::vector<std::string> directories;
};

/// No library has a functor that a rule calls. The message is a diagnostic, ready to be shown.
class MissingFunctor : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Works out string functions and users' functors. Symbols that they make are interned.
class HostFunctions {
 public:
  using Value = frontend::Value;

  /// The program and the symbols must outlive it. Throws MissingFunctor.
  HostFunctions(const frontend::Program& program, SymbolTable& symbols, const FunctorLibraries& libraries = {});
  HostFunctions(const HostFunctions&) = delete;
  HostFunctions& operator=(const HostFunctions&) = delete;
  ~HostFunctions();

  /// Of `call`, only the function, the functor and the kind count. Only FromString can be without an answer.
  std::optional<Value> evaluate(const frontend::Call& call, std::span<const Value> arguments);

  /// How much memory such a call may take, where that can be far more than its arguments do.
  [[nodiscard]] std::size_t bytes_needed(const frontend::Call& call, std::span<const Value> arguments) const;

  /// What the user should hear of the calls since this was last asked, such as an invalid pattern. A line each.
  std::vector<std::string> take_warnings();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warplog::runtime
