#include "runtime/io/content_order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace warplog::runtime {
namespace {

using frontend::Value;
using Row = std::span<const Value>;

/// Keeps the least of the rows that it is offered, in a fixed number of slots.
class LeastRows {
 public:
  LeastRows(std::span<const frontend::Column> columns, const Dictionary& dictionary, std::size_t capacity)
      : columns_(columns), dictionary_(dictionary), values_(capacity * columns.size()), slots_(capacity) {
    std::iota(slots_.begin(), slots_.end(), 0);
  }

  void offer(Row row) {
    if (!floor_.empty() && !precedes(floor_, row)) return;
    if (held_ == slots_.size() && is_under_ceiling(row)) lower_ceiling();
    if (is_under_ceiling(row)) std::ranges::copy(row, slot(slots_[held_++]).begin());
  }

  /// Hands over the rows in order. Returns whether greater ones were turned away; it then takes only those.
  bool drain(const RowSink& sink) {
    constexpr std::size_t kValuesPerChunk = std::size_t{1} << 17;
    const auto held = std::span(slots_).first(std::exchange(held_, 0));
    std::ranges::sort(held, [&](auto a, auto b) { return precedes(slot(a), slot(b)); });
    put_in_order(held.size());
    const std::size_t chunk_rows = kValuesPerChunk / columns_.size();
    for (std::size_t first = 0; first < held.size(); first += chunk_rows) {
      const std::size_t count = std::min(chunk_rows, held.size() - first);
      sink(Row(values_).subspan(first * columns_.size(), count * columns_.size()), count);
    }
    floor_ = std::exchange(ceiling_, {});
    return !floor_.empty();
  }

 private:
  std::span<Value> slot(std::size_t number) {
    return std::span(values_).subspan(number * columns_.size(), columns_.size());
  }

  /// Casts can make different rows of one content, and none may be lost between two passes.
  [[nodiscard]] bool precedes(Row a, Row b) const {
    const std::strong_ordering order = dictionary_.compare(columns_, a, b);
    return std::is_eq(order) ? std::ranges::lexicographical_compare(a, b) : std::is_lt(order);
  }

  [[nodiscard]] bool is_under_ceiling(Row row) const { return ceiling_.empty() || precedes(row, ceiling_); }

  /// Frees a quarter of the slots.
  void lower_ceiling() {
    held_ = held_ * 3 / 4;
    const auto last = slots_.begin() + static_cast<std::ptrdiff_t>(held_ - 1);
    std::ranges::nth_element(slots_, last, [&](auto a, auto b) { return precedes(slot(a), slot(b)); });
    ceiling_.assign(slot(*last).begin(), slot(*last).end());
  }

  /// Moves the first `count` rows to the slots of their ranks, along the cycles of the permutation.
  void put_in_order(std::size_t count) {
    for (std::size_t start = 0; start < count; ++start) {
      std::size_t at = start;
      for (; slots_[at] != start; at = std::exchange(slots_[at], at))
        std::ranges::swap_ranges(slot(at), slot(slots_[at]));
      slots_[at] = at;
    }
  }

  std::span<const frontend::Column> columns_;
  const Dictionary& dictionary_;
  std::vector<Value> values_;
  std::vector<std::size_t> slots_;  // Those that hold a row come first.
  std::size_t held_ = 0;
  std::vector<Value> floor_;    // The last row that was handed over, if any.
  std::vector<Value> ceiling_;  // The greatest row that is held, once some have been turned away.
};

}  // namespace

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

std::size_t sorting_bytes_per_row(std::size_t arity) { return arity * sizeof(Value) + sizeof(std::size_t); }

void read_by_content(const RowSource& source, std::span<const frontend::Column> columns, const Dictionary& dictionary,
                     std::size_t capacity, const RowSink& sink) {
  LeastRows least(columns, dictionary, capacity);
  for (bool has_more = true; has_more; has_more = least.drain(sink)) {
    source([&](Row chunk, std::uint64_t count) {
      for (std::size_t row = 0; row < count; ++row) least.offer(chunk.subspan(row * columns.size(), columns.size()));
    });
  }
}

}  // namespace warplog::runtime
