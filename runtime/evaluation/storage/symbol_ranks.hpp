#pragma once

#include <cstdint>
#include <map>

#include "relational/tensor.hpp"
#include "runtime/evaluation/storage/symbol_keys.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

enum class SymbolOrder : std::uint8_t {
  ByText,
  /// The program's and the facts' symbols as they first occurred, which is the order in which Soufflé meets rows. Then
  /// those that rules made, by text, as their numbers depend on the plan.
  ByOccurrence,
};

/// Each symbol's place in an order. It is worked out only when someone asks.
class SymbolRanks {
 public:
  SymbolRanks(const SymbolTable& symbols, unsigned threads) : symbols_(symbols), threads_(threads) {}

  /// The symbols interned from now on are made by rules.
  void start_run();

  /// In the back end's memory. Valid until a call for another back end, or after the symbols have changed.
  relational::VectorView<const relational::Value> view(SymbolOrder order, relational::Backend& backend);

  /// The same orders for launches, which need no dense numbers.
  SymbolKeys& keys(SymbolOrder order);

 private:
  struct Ranks {
    relational::Vector<relational::Value> of_symbols;
    const relational::Backend* backend = nullptr;
    std::uint64_t version = 0;
  };

  const SymbolTable& symbols_;
  unsigned threads_;
  std::size_t given_symbols_ = 0;
  Ranks by_text_;
  Ranks by_occurrence_;
  std::map<SymbolOrder, SymbolKeys> keys_;
};

}  // namespace warplog::runtime
