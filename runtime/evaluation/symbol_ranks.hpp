#pragma once

#include "relational/tensor.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// The order of the symbols' texts, in a back end's memory. It is worked out only when someone asks.
class SymbolRanks {
 public:
  SymbolRanks(const SymbolTable& symbols, relational::Backend& backend) : symbols_(symbols), backend_(backend) {}

  /// Valid until a call after more symbols have been interned.
  relational::VectorView<const relational::Value> view() {
    if (ranks_.rows() != symbols_.size())
      ranks_ = relational::Vector<relational::Value>::from_host(backend_, symbols_.ranks());
    return ranks_.view();
  }

 private:
  const SymbolTable& symbols_;
  relational::Backend& backend_;
  relational::Vector<relational::Value> ranks_;
};

}  // namespace warplog::runtime
