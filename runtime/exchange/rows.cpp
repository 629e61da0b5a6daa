#include "runtime/exchange/rows.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "runtime/exchange/tensors.hpp"
#include "runtime/exchange/values.hpp"

namespace warplog {
namespace {

/// The answer to a lookup is often one column of distinct numbers that lie close, which a bitmap sorts in linear time.
bool sort_close_numbers(std::vector<frontend::Value>& numbers) {
  const auto [least, greatest] = std::ranges::minmax(numbers);
  const std::uint64_t words = relational::Range{least, greatest}.span() / 64 + 1;
  if (words > 8 * numbers.size()) return false;
  std::vector<std::uint64_t> bitmap(words);
  for (const frontend::Value number : numbers)
    bitmap[(number - least) / 64] |= std::uint64_t{1} << (number - least) % 64;
  auto next = numbers.begin();
  for (std::uint64_t word = 0; word < words; ++word)
    for (std::uint64_t bits = bitmap[word]; bits != 0; bits &= bits - 1)
      *next++ = least + static_cast<frontend::Value>(64 * word) + std::countr_zero(bits);
  return true;
}

/// Leaves at least the first `wanted` rows, in order.
void sort(std::vector<frontend::Value>& values, std::span<const frontend::Column> columns,
          const runtime::Dictionary& dictionary, runtime::Order order, std::size_t wanted) {
  const bool is_plain = order.empty() && columns.size() == 1 && columns.front().kind == frontend::Kind::Number;
  if (is_plain && sort_close_numbers(values)) return;
  const auto row = [&](std::size_t number) {
    return std::span(values).subspan(number * columns.size(), columns.size());
  };
  const auto precedes = [&](std::size_t a, std::size_t b) {
    for (const auto [column, descends] : order) {
      const std::strong_ordering by_key =
          dictionary.compare(columns.subspan(column, 1), row(a).subspan(column, 1), row(b).subspan(column, 1));
      if (std::is_neq(by_key)) return std::is_lt(by_key) != descends;
    }
    return std::is_lt(dictionary.compare(columns, row(a), row(b)));
  };
  std::vector<std::size_t> numbers(values.size() / columns.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::nth_element(numbers, numbers.begin() + static_cast<std::ptrdiff_t>(wanted), precedes);
  numbers.resize(wanted);
  std::ranges::sort(numbers, precedes);

  std::vector<frontend::Value> sorted;
  sorted.reserve(wanted * columns.size());
  for (const std::size_t number : numbers) sorted.insert(sorted.end(), row(number).begin(), row(number).end());
  values = std::move(sorted);
}

}  // namespace

struct Rows::Data {
  std::vector<Column> columns;
  std::size_t size = 0;
  std::uint64_t total = 0;
  std::vector<frontend::Value> cells;  ///< Row after row: a number, or a place among the objects.
  std::vector<Value> objects;
};

const std::vector<Column>& Rows::columns() const { return data_->columns; }
std::size_t Rows::size() const { return data_->size; }
std::uint64_t Rows::total() const { return data_->total; }

Row Rows::operator[](std::size_t row) const {
  if (row >= size()) throw std::out_of_range("there is no such row");
  Row values;
  values.reserve(columns().size());
  for (std::size_t column = 0; column < columns().size(); ++column) values.push_back(at(row, column));
  return values;
}

Value Rows::at(std::size_t row, std::size_t column) const {
  if (row >= size() || column >= columns().size()) throw std::out_of_range("there is no such row or column");
  const frontend::Value cell = data_->cells[row * columns().size() + column];
  const Type type = columns()[column].type;
  return type < Type::Symbol ? runtime::decode_number(cell, static_cast<frontend::Kind>(type))
                             : data_->objects[static_cast<std::size_t>(cell)];
}

Tensor Rows::tensor() const {
  return {runtime::view_of(data_->cells.data(), Location::Host, runtime::require_data_type(columns()), size(),
                           columns().size()),
          data_};
}

Tensor Rows::tensor(std::size_t column) const {
  const DataType type = runtime::require_data_type({&columns().at(column), 1});
  TensorView view = runtime::view_of(data_->cells.data() + (empty() ? 0 : column), Location::Host, type, size(), 1);
  view.strides[0] = static_cast<std::int64_t>(columns().size());
  return {view, data_};
}

warplog::Rows runtime::make_rows(Fetched fetched, std::span<const frontend::Column> columns,
                                 const Dictionary& dictionary, std::optional<u64> limit, Order order) {
  const u64 size = std::min(fetched.count, limit.value_or(fetched.count));
  if (!fetched.is_sorted && fetched.count > 1) sort(fetched.values, columns, dictionary, order, size);
  auto data = std::make_shared<warplog::Rows::Data>(
      warplog::Rows::Data{describe(columns, dictionary), size, fetched.total, std::move(fetched.values)});
  data->cells.resize(data->size * columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (is_numeric(columns[column])) continue;
    std::unordered_map<frontend::Value, frontend::Value> places;
    for (std::size_t row = 0; row < data->size; ++row) {
      frontend::Value& cell = data->cells[row * columns.size() + column];
      const auto [place, is_new] = places.try_emplace(cell, data->objects.size());
      if (is_new) data->objects.push_back(decode(cell, columns[column], dictionary));
      cell = place->second;
    }
  }
  return warplog::Rows(std::move(data));
}

}  // namespace warplog
