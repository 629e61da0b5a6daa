#include "runtime/evaluation/symbol_ranks.hpp"

#include <algorithm>
#include <numeric>

namespace warplog::runtime {

using relational::Value;

void SymbolRanks::start_run() {
  given_symbols_ = symbols_.size();
  by_occurrence_ = {};
}

relational::VectorView<const Value> SymbolRanks::view(SymbolOrder order) {
  Ranks& ranks = order == SymbolOrder::ByText ? by_text_ : by_occurrence_;
  if (ranks.version != symbols_.version()) {
    const std::vector<Value> values = order == SymbolOrder::ByText ? symbols_.ranks() : by_occurrence();
    ranks = {relational::Vector<Value>::from_host(backend_, values), symbols_.version()};
  }
  return ranks.of_symbols.view();
}

std::vector<Value> SymbolRanks::by_occurrence() const {
  std::vector<Value> in_order(symbols_.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  std::sort(in_order.begin() + static_cast<std::ptrdiff_t>(std::min(given_symbols_, in_order.size())), in_order.end(),
            [&](Value a, Value b) { return symbols_.text(a) < symbols_.text(b); });
  std::vector<Value> ranks(in_order.size());
  for (std::size_t rank = 0; rank < in_order.size(); ++rank) ranks[in_order[rank]] = static_cast<Value>(rank);
  return ranks;
}

}  // namespace warplog::runtime
