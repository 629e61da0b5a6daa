#include "runtime/functions/lattice_table.hpp"

#include <algorithm>
#include <array>

namespace warplog::runtime {

std::size_t LatticeTable::add(std::span<const Value> row, HostFunctions& functions) {
  std::vector<Value> key;
  for (std::uint32_t column = 0; column < arity_; ++column)
    if (!functors_.contains(column)) key.push_back(row[column]);

  const std::size_t known = index_.size();
  const std::size_t number = index_.intern(
      hash_values(key),
      [&](std::size_t at) { return std::ranges::equal(key, std::span(keys_).subspan(at * key.size(), key.size())); },
      [&] {
        keys_.insert(keys_.end(), key.begin(), key.end());
        for (const auto& [column, functor] : functors_) values_.push_back(row[column]);
      });
  if (number == known) return number;

  Value* value = &values_[number * functors_.size()];
  for (const auto& [column, functor] : functors_) {
    *value = functions.call_functor(functor, std::array{*value, row[column]});
    ++value;
  }
  return number;
}

}  // namespace warplog::runtime
