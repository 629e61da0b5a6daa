#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "runtime/functions/host_functions.hpp"
#include "runtime/hash_index.hpp"

namespace warplog::runtime {

/// For each key of a relation with lattices, the least upper bound of the values that have been derived for it.
class LatticeTable {
 public:
  using Value = frontend::Value;

  /// `functors` has the join of each column that is not part of the key.
  LatticeTable(std::size_t arity, std::map<std::uint32_t, std::uint32_t> functors)
      : arity_(arity), functors_(std::move(functors)) {}

  /// Joins the row into its key's values, and returns the key's number.
  std::size_t add(std::span<const Value> row, HostFunctions& functions);
  /// Valid until a row is added.
  [[nodiscard]] std::span<const Value> values_of(std::size_t key) const {
    return std::span(values_).subspan(key * functors_.size(), functors_.size());
  }

 private:
  std::size_t arity_;
  std::map<std::uint32_t, std::uint32_t> functors_;
  std::vector<Value> keys_;
  std::vector<Value> values_;
  HashIndex index_;
};

}  // namespace warplog::runtime
