// Frees the symbols that nothing holds any more, by marking and sweeping.
#pragma once

#include <memory>
#include <vector>

#include "runtime/evaluation/evaluator.hpp"

namespace warplog::runtime {

/// Whether its results may depend on the order of the symbols' numbers.
[[nodiscard]] bool depends_on_symbol_order(const frontend::Program& program);

class SymbolCollector {
 public:
  /// Keeps symbols that no relation need hold, such as a rule's constants, for as long as it lives.
  using Hold = std::shared_ptr<const std::vector<Value>>;

  /// The tables must outlive it.
  SymbolCollector(SymbolTable& symbols, RecordTable& records, HostFunctions& functions)
      : symbols_(symbols), records_(records), functions_(functions) {}

  [[nodiscard]] Hold hold(std::vector<Value> symbols);

  /// Collects if the likely garbage outweighs the cost of marking. Symbols outside relations and holds are freed.
  void collect_if_due(const frontend::Program& program, Evaluator& evaluator);
  /// Adds to the estimate of garbage, as removed facts may have been the last to hold their symbols.
  void note_removal(u64 rows);

 private:
  [[nodiscard]] u64 bytes() const;
  [[nodiscard]] std::vector<bool> find_live_symbols(const frontend::Program& program, Evaluator& evaluator);

  SymbolTable& symbols_;
  RecordTable& records_;
  HostFunctions& functions_;
  std::vector<std::weak_ptr<Hold::element_type>> holds_;
  u64 bytes_kept_ = 0;     ///< By the last collection.
  u64 bytes_removed_ = 0;  ///< Since then, at a guess.
  u64 bytes_to_pay_ = 0;   ///< For reading the rows, when they were last counted.
};

}  // namespace warplog::runtime
