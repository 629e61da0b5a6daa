#include "runtime/record_table.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "runtime/hash_index.hpp"

namespace warplog::runtime {
namespace {

using frontend::Value;

/// The records of one arity.
struct ArityTable {
  std::vector<Value> values;
  HashIndex index;  // Filled only when a record is interned, as most records are never looked up.
};

}  // namespace

struct RecordTable::State {
  std::map<std::size_t, ArityTable> tables;
  std::size_t size = 0;
  bool keeps_addresses = false;
  std::vector<std::vector<Value>> outgrown;

  void reserve(std::vector<Value>& values, std::size_t more) {
    if (!keeps_addresses || values.size() + more <= values.capacity()) return;
    std::vector<Value> larger;
    larger.reserve(2 * values.size() + more);
    larger.assign(values.begin(), values.end());
    outgrown.push_back(std::exchange(values, std::move(larger)));
  }
};

RecordTable::RecordTable() : state_(std::make_unique<State>()) {}

RecordTable::RecordTable(const std::map<std::size_t, std::vector<Value>>& seed) : RecordTable() {
  for (const auto& [arity, values] : seed)
    if (!values.empty()) std::ranges::copy(values, extend(arity, values.size() / arity).begin());
}

RecordTable::RecordTable(RecordTable&&) noexcept = default;
RecordTable& RecordTable::operator=(RecordTable&&) noexcept = default;
RecordTable::~RecordTable() = default;

Value RecordTable::intern(std::span<const Value> fields) {
  if (fields.empty()) return frontend::kEmptyRecord;
  ArityTable& table = state_->tables[fields.size()];
  const auto stored = [&](std::size_t i) { return std::span(table.values).subspan(i * fields.size(), fields.size()); };
  while (table.index.size() * fields.size() < table.values.size()) {
    table.index.intern(hash_values(stored(table.index.size())), [](std::size_t) { return false; }, [] {});
  }
  const std::size_t place = table.index.intern(
      hash_values(fields), [&](std::size_t i) { return std::ranges::equal(stored(i), fields); },
      [&] {
        state_->reserve(table.values, fields.size());
        for (const Value field : fields) table.values.push_back(field);
        ++state_->size;
      });
  return static_cast<Value>(place) + 1;
}

std::span<Value> RecordTable::extend(std::size_t arity, std::size_t count) {
  std::vector<Value>& values = state_->tables[arity].values;
  state_->reserve(values, arity * count);
  values.resize(values.size() + arity * count);
  state_->size += count;
  return std::span(values).last(arity * count);
}

std::span<const Value> RecordTable::fields(std::size_t arity, Value record) const {
  const std::span<const Value> values = all(arity);
  const std::size_t place = static_cast<std::size_t>(record) - 1;
  if (values.empty() || place >= values.size() / arity) return {};
  return values.subspan(place * arity, arity);
}

std::span<const Value> RecordTable::all(std::size_t arity) const {
  const auto table = state_->tables.find(arity);
  if (table == state_->tables.end()) return {};
  return table->second.values;
}

void RecordTable::keep_addresses() { state_->keeps_addresses = true; }

std::vector<std::size_t> RecordTable::arities() const {
  const auto arities = std::views::keys(state_->tables);
  return {arities.begin(), arities.end()};
}

std::size_t RecordTable::size() const { return state_->size; }

}  // namespace warplog::runtime
