#pragma once

#include <cstdint>

#include "relational/tensor.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

enum class SymbolOrder : std::uint8_t {
  ByText,
  /// The program's and the facts' symbols as they first occurred, which is the order in which Soufflé meets rows. Then
  /// those that rules made, by text, as their numbers depend on the plan.
  ByOccurrence,
};

/// Each symbol's place in an order, in a back end's memory. It is worked out only when someone asks.
class SymbolRanks {
 public:
  SymbolRanks(const SymbolTable& symbols, relational::Backend& backend) : symbols_(symbols), backend_(backend) {}

  /// The symbols interned from now on are made by rules.
  void start_run();

  /// Valid until a call after the symbols have changed.
  relational::VectorView<const relational::Value> view(SymbolOrder order);

 private:
  struct Ranks {
    relational::Vector<relational::Value> of_symbols;
    std::uint64_t version = 0;
  };

  [[nodiscard]] std::vector<relational::Value> by_occurrence() const;

  const SymbolTable& symbols_;
  relational::Backend& backend_;
  std::size_t given_symbols_ = 0;
  Ranks by_text_;
  Ranks by_occurrence_;
};

}  // namespace warplog::runtime
