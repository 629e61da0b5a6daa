#include "runtime/io/content_order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace warplog::runtime {

using frontend::Value;

std::vector<Value> sort_by_content(std::span<const Value> values, std::span<const frontend::Column> columns,
                                   const Dictionary& dictionary) {
  const auto row = [&](std::size_t i) { return values.subspan(i * columns.size(), columns.size()); };
  std::vector<std::size_t> order(values.size() / columns.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](auto a, auto b) { return std::is_lt(dictionary.compare(columns, row(a), row(b))); });

  std::vector<Value> sorted;
  sorted.reserve(values.size());
  for (const std::size_t i : order) sorted.insert(sorted.end(), row(i).begin(), row(i).end());
  return sorted;
}

RowSource order_by_content(RowSource source, const frontend::Relation& relation, const Dictionary& dictionary) {
  if (std::ranges::count(relation.columns, frontend::Kind::Record, &frontend::Column::kind) == 0) return source;
  return [source = std::move(source), &relation, &dictionary](const RowSink& sink) {
    std::vector<Value> values;
    source(
        [&](std::span<const Value> chunk, std::uint64_t) { values.insert(values.end(), chunk.begin(), chunk.end()); });
    sink(sort_by_content(values, relation.columns, dictionary), values.size() / relation.columns.size());
  };
}

}  // namespace warplog::runtime
