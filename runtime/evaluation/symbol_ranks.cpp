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
  relational::Vector<Value>& ranks = order == SymbolOrder::ByText ? by_text_ : by_occurrence_;
  if (ranks.rows() != symbols_.size())
    ranks = relational::Vector<Value>::from_host(backend_,
                                                 order == SymbolOrder::ByText ? symbols_.ranks() : by_occurrence());
  return ranks.view();
}

std::vector<Value> SymbolRanks::by_occurrence() const {
  std::vector<Value> in_order(symbols_.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  std::sort(in_order.begin() + static_cast<std::ptrdiff_t>(given_symbols_), in_order.end(),
            [&](Value a, Value b) { return symbols_.text(a) < symbols_.text(b); });
  std::vector<Value> ranks(in_order.size());
  for (std::size_t rank = 0; rank < in_order.size(); ++rank) ranks[in_order[rank]] = static_cast<Value>(rank);
  return ranks;
}

}  // namespace warplog::runtime
