#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "frontend/called_functors.hpp"
#include "frontend/diagnostic.hpp"
#include "frontend/program.hpp"
#include "runtime/functions/allowance.hpp"
#include "runtime/record_table.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

class SouffleSymbols;
class SouffleRecords;

/// Where the program's functors are to be found.
struct FunctorLibraries {
  std::vector<std::string> names;
  std::vector<std::string> directories;
  std::map<std::string, void (*)()> linked;  ///< Those of the executable itself, which come first.
};

/// No library has a functor that a rule calls.
class MissingFunctor : public std::runtime_error {
 public:
  explicit MissingFunctor(frontend::Diagnostic cause)
      : std::runtime_error(frontend::render(cause)), cause_(std::make_shared<frontend::Diagnostic>(std::move(cause))) {}

  [[nodiscard]] const frontend::Diagnostic& cause() const { return *cause_; }

 private:
  std::shared_ptr<const frontend::Diagnostic> cause_;
};

/// An application's own function in place of a library's.
using SuppliedFunctor = std::function<frontend::Value(std::span<const frontend::Value> arguments)>;

/// Works out string functions and users' functors. Symbols that they make are interned.
class HostFunctions {
 public:
  using Value = frontend::Value;

  /// The tables must outlive it.
  HostFunctions(SymbolTable& symbols, RecordTable& records, FunctorLibraries libraries = {});
  HostFunctions(const HostFunctions&) = delete;
  HostFunctions& operator=(const HostFunctions&) = delete;
  ~HostFunctions();

  /// Finds the functors that are called. It opens no library unless it needs one. Throws MissingFunctor.
  void bind(const frontend::FunctorSet& called, const frontend::Program& program);
  /// Its answers are remembered.
  void supply(std::uint32_t functor, const frontend::Functor& declaration, SuppliedFunctor function);
  /// For the functors from this number on, which the program no longer has.
  void unbind(std::uint32_t first);

  [[nodiscard]] bool is_bound(std::uint32_t functor) const;
  /// Of one that has been bound.
  [[nodiscard]] const frontend::Functor& declaration(std::uint32_t functor) const;
  /// The tables as stateful functors see them.
  [[nodiscard]] SouffleSymbols& souffle_symbols();
  [[nodiscard]] SouffleRecords& souffle_records();

  Value call_functor(std::uint32_t functor, std::span<const Value> arguments);

  /// Of `call`, only the function, the functor and the kind count. Only FromString can be without an answer, and
  /// a Match that passes the allowance.
  std::optional<Value> evaluate(const frontend::Call& call, std::span<const Value> arguments, Allowance& allowance);

  /// What a call comes to, short of interning its text.
  struct Preview {
    enum class Kind : std::uint8_t { Unknown, NoAnswer, Value, Text };

    Kind kind = Kind::Unknown;
    Value value = 0;
  };
  /// Changes nothing, so many threads may call it at once. A text is appended to `text`. Unknown if only `evaluate` can
  /// tell: for a user's functor, a call that warns, and a pattern that is new or backtracks.
  [[nodiscard]] Preview preview(const frontend::Call& call, std::span<const Value> arguments, std::string& text) const;

  /// How much memory such a call may take, where that can be far more than its arguments do.
  [[nodiscard]] std::size_t bytes_needed(const frontend::Call& call, std::span<const Value> arguments) const;

  /// After a collection: forgets the patterns and the answers that had a symbol which it has freed.
  void sweep(bool has_freed);
  /// About how much memory the patterns and the answers take.
  [[nodiscard]] std::size_t remembered_bytes() const;

  /// What the user should hear of the calls since this was last asked, such as an invalid pattern. A line each.
  std::vector<std::string> take_warnings();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warplog::runtime
