#pragma once

#include <ffi.h>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/functions/host_functions.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// The C functions behind the functors that a program's rules call.
class UserFunctors {
 public:
  using Value = frontend::Value;

  /// Opens no library unless a rule calls a functor. Throws MissingFunctor. The program must outlive it.
  UserFunctors(const frontend::Program& program, const FunctorLibraries& libraries);

  Value call(std::uint32_t functor, std::span<const Value> arguments, SymbolTable& symbols);

 private:
  struct CloseLibrary {
    void operator()(void* library) const;
  };

  struct Binding {
    void (*address)() = nullptr;
    std::vector<ffi_type*> parameters;
    ffi_cif signature{};
  };

  void open(const std::string& name, std::span<const std::string> directories);
  void bind(std::uint32_t id);

  std::span<const frontend::Functor> functors_;
  std::vector<std::unique_ptr<void, CloseLibrary>> libraries_;
  std::vector<std::string> search_notes_;  // What became of each library, for the error about a missing function.
  std::map<std::uint32_t, Binding> bindings_;
};

}  // namespace warplog::runtime
