#include "runtime/evaluation/storage/symbol_ranks.hpp"

#include <utility>

namespace warplog::runtime {

using relational::Value;

void SymbolRanks::start_run() {
  given_symbols_ = symbols_.size();
  by_occurrence_ = {};
  keys_.erase(SymbolOrder::ByOccurrence);
}

SymbolKeys& SymbolRanks::keys(SymbolOrder order) {
  return keys_.try_emplace(order, symbols_, threads_, order == SymbolOrder::ByText ? 0 : given_symbols_).first->second;
}

relational::VectorView<const Value> SymbolRanks::view(SymbolOrder order, relational::Backend& backend) {
  Ranks& ranks = order == SymbolOrder::ByText ? by_text_ : by_occurrence_;
  if (ranks.version != symbols_.version()) {
    const std::vector<Value> values = symbols_.ranks(threads_, order == SymbolOrder::ByText ? 0 : given_symbols_);
    ranks = {relational::Vector<Value>::from_host(backend, values), &backend, symbols_.version()};
  } else if (std::exchange(ranks.backend, &backend) != &backend) {
    ranks.of_symbols = ranks.of_symbols.copy_to(backend, ranks.of_symbols.rows(), ranks.of_symbols.rows());
  }
  return ranks.of_symbols.view();
}

}  // namespace warplog::runtime
