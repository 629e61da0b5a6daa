#include "standalone/host_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace warplog::standalone {
namespace {

using frontend::Kind;

/// How many rows ahead memory is asked for.
constexpr std::size_t kAhead = 16;

struct Keyed {
  std::uint64_t key = 0;
  std::size_t row = 0;
};

/// Keys compare as the values do.
std::uint64_t key_of(frontend::Value value, Kind kind) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  const auto bits = static_cast<std::uint64_t>(value);
  if (kind == Kind::Unsigned) return bits;
  return kind == Kind::Float && value < 0 ? ~bits : bits ^ kSign;
}

/// With only as many passes as the range of the keys needs.
void radix_sort(std::vector<Keyed>& items) {
  constexpr int kBits = 11;
  if (std::ranges::is_sorted(items, {}, &Keyed::key)) return;
  const auto [least, greatest] = std::ranges::minmax(items, {}, &Keyed::key);
  std::vector<Keyed> spare(items.size());
  for (int shift = 0; shift < static_cast<int>(std::bit_width(greatest.key - least.key)); shift += kBits) {
    std::array<std::size_t, 1U << kBits> places{};
    const auto digit = [shift, base = least.key](const Keyed& item) {
      return (item.key - base) >> shift & ((1U << kBits) - 1);
    };
    for (const Keyed& item : items) ++places[digit(item)];
    std::size_t total = 0;
    for (std::size_t& place : places) total += std::exchange(place, total);
    for (const Keyed& item : items) spare[places[digit(item)]++] = item;
    items.swap(spare);
  }
}

}  // namespace

void HostRows::append(std::span<const Value> values, std::size_t count) {
  if (list_.use_count() > 1) list_ = std::make_shared<List>(*list_);
  list_->values.insert(list_->values.end(), values.begin(), values.end());
  list_->count += count;
  is_sorted_ = false;
}

/// A list that others share is sorted, so it has no repeats and is not written here.
void HostRows::index_new_rows() {
  List& list = *list_;
  for (std::size_t next = index_.size(); next < list.count; ++next) {
    const std::span<const Value> values = row(next);
    index_.intern(
        runtime::hash_values(values), [&](std::size_t known) { return std::ranges::equal(row(known), values); },
        [&] {
          if (index_.size() < next) std::ranges::copy(values, list.values.data() + index_.size() * values.size());
        });
  }
  if (list.count == index_.size()) return;
  list.count = index_.size();
  list.values.resize(list.count * columns_.size());
}

std::size_t HostRows::size() {
  if (!is_sorted_) index_new_rows();
  return list_->count;
}

bool HostRows::contains(std::span<const Value> values) {
  index_new_rows();
  return index_.contains(runtime::hash_values(values),
                         [&](std::size_t known) { return std::ranges::equal(row(known), values); });
}

std::shared_ptr<const HostRows::List> HostRows::sorted() {
  if (is_sorted_) return list_;
  const auto precedes = [&](const Keyed& left, const Keyed& right) {
    for (std::size_t column = 1; column < columns_.size(); ++column) {
      const auto key = [&](const Keyed& item) { return key_of(row(item.row)[column], columns_[column].kind); };
      if (key(left) != key(right)) return key(left) < key(right);
    }
    return false;
  };
  std::vector<Keyed> order;
  order.reserve(list_->count);
  for (std::size_t number = 0; number < list_->count; ++number)
    order.push_back({columns_.empty() ? 0 : key_of(row(number).front(), columns_.front().kind), number});
  radix_sort(order);
  // The rows that share their first column are mostly few.
  for (auto first = order.begin(), end = first; first != order.end(); first = end) {
    end = std::find_if(first, order.end(), [&](const Keyed& item) { return item.key != first->key; });
    if (!std::is_sorted(first, end, precedes)) std::sort(first, end, precedes);
  }

  auto result = std::make_shared<List>();
  result->values.reserve(list_->values.size());
  for (std::size_t at = 0; at < order.size(); ++at) {
    if (at + kAhead < order.size()) __builtin_prefetch(row(order[at + kAhead].row).data());
    const std::span<const Value> values = row(order[at].row);
    if (at > 0 && order[at].key == order[at - 1].key && std::ranges::equal(values, row(order[at - 1].row))) continue;
    for (const Value value : values) result->values.push_back(value);
    ++result->count;
  }
  index_ = {};
  is_sorted_ = true;
  return list_ = std::move(result);
}

}  // namespace warplog::standalone
