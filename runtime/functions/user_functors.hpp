#pragma once

#include <ffi.h>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/functions/answer_cache.hpp"
#include "runtime/functions/host_functions.hpp"
#include "runtime/functions/souffle_tables.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// The functions behind the functors that a program's rules call.
class UserFunctors {
 public:
  using Value = frontend::Value;

  UserFunctors(SymbolTable& symbols, RecordTable& records, FunctorLibraries wanted)
      : souffle_symbols(symbols),
        souffle_records(records),
        symbols_(symbols),
        records_(records),
        wanted_(std::move(wanted)) {}

  /// These are HostFunctions'.
  void bind(const frontend::FunctorSet& called, const frontend::Program& program);
  void supply(std::uint32_t functor, const frontend::Functor& declaration, SuppliedFunctor function) {
    bindings_[functor] = {std::move(function), declaration};
  }
  void sweep(bool has_freed);
  [[nodiscard]] std::size_t remembered_bytes() const;
  [[nodiscard]] bool is_bound(std::uint32_t functor) const { return bindings_.contains(functor); }
  void unbind(std::uint32_t first) { bindings_.erase(bindings_.lower_bound(first), bindings_.end()); }
  [[nodiscard]] const frontend::Functor& declaration(std::uint32_t functor) const {
    return bindings_.at(functor).declaration;
  }
  Value call(std::uint32_t functor, std::span<const Value> arguments);

  SouffleSymbols souffle_symbols;
  SouffleRecords souffle_records;

 private:
  struct CloseLibrary {
    void operator()(void* library) const;
  };

  struct Binding {
    SuppliedFunctor supplied;
    frontend::Functor declaration;
    void (*address)() = nullptr;
    std::vector<ffi_type*> parameters;
    ffi_cif signature{};
    AnswerCache answers;  ///< Of a supplied function.
  };

  void open(const std::string& name, std::span<const std::string> directories);
  void (*find_address(const std::string& name))();
  void find(std::uint32_t id, const frontend::Functor& functor);

  SymbolTable& symbols_;
  const RecordTable& records_;
  std::vector<frontend::ValueType> types_;
  FunctorLibraries wanted_;
  std::vector<std::unique_ptr<void, CloseLibrary>> libraries_;
  std::vector<std::string> search_notes_;  // What became of each library, for the error about a missing function.
  std::map<std::uint32_t, Binding> bindings_;
  // Of the call under way. They are kept for their capacity.
  std::vector<Value> words_;
  std::vector<void*> addresses_;
};

}  // namespace warplog::runtime
