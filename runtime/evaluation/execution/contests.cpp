#include "runtime/evaluation/execution/contests.hpp"

#include <algorithm>

#include "relational/contest.hpp"
#include "runtime/hash_index.hpp"

namespace warplog::runtime {
namespace {

using relational::Loop;

/// A loop over the host's copies, with as much as comparing rows needs.
class HostOrder {
 public:
  HostOrder(const planner::Plan& plan, Catalog& catalog, const Tensor<u64>& tier_ends)
      : tables_(plan.tables.relations.size()), tier_ends_(tier_ends.to_host()) {
    catalog.export_records();
    for (const auto& [arity, table] : catalog.schema().record_tables) {
      const auto place = std::ranges::find(plan.tables.relations, table);
      if (place == plan.tables.relations.end()) continue;
      const std::span<const Value> fields = catalog.records().all(arity);
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): they are only read.
      auto* const words = reinterpret_cast<Word*>(const_cast<Value*>(fields.data()));
      const planner::RowLayout& layout = catalog.relation(table).layout();
      tables_[place - plan.tables.relations.begin()].log = {{words, fields.size() / arity, layout.words},
                                                            {layout.columns.data(), arity}};
    }
    loop_.relations = {tables_.data(), tables_.size()};
    loop_.code.shapes = plan.tables.shapes.data();
    loop_.tier_ends = {tier_ends_.data(), tier_ends.rows(), tier_ends.columns()};
    if (!plan.chooses_symbols()) return;
    SymbolKeys& keys = catalog.ranks().keys(SymbolOrder::ByOccurrence);
    keys.view(catalog.backend());
    loop_.choice_ranks = keys.on_host().data();
  }

  [[nodiscard]] u32 tier_of(u32 place, u64 row) const { return relational::tier_of(loop_, place, row); }

  [[nodiscard]] bool precedes(u32 shapes, std::span<const Value> a, std::span<const Value> b) const {
    const auto [in_a, in_b] = std::ranges::mismatch(a, b);
    return in_a != a.end() && relational::precedes(loop_, loop_.code.shapes[shapes + (in_a - a.begin())], *in_a, *in_b);
  }

 private:
  std::vector<relational::RelationView> tables_;
  std::vector<u64> tier_ends_;
  Loop loop_;
};

/// The values that winners have in some columns.
class TakenKeys {
 public:
  explicit TakenKeys(planner::ColumnSet columns) : columns_(columns) {}

  [[nodiscard]] bool has(std::span<const Value> row) {
    read_key(row);
    return index_.contains(hash_values(key_), [&](std::size_t number) { return is_key(number); });
  }

  void add(std::span<const Value> row) {
    read_key(row);
    index_.intern(
        hash_values(key_), [&](std::size_t number) { return is_key(number); },
        [&] { keys_.insert(keys_.end(), key_.begin(), key_.end()); });
  }

 private:
  void read_key(std::span<const Value> row) {
    key_.clear();
    for (std::size_t column = 0; column < row.size(); ++column)
      if ((columns_ & planner::column_bit(column)) != 0) key_.push_back(row[column]);
  }

  [[nodiscard]] bool is_key(std::size_t number) const {
    return std::ranges::equal(key_, std::span(keys_).subspan(number * key_.size(), key_.size()));
  }

  planner::ColumnSet columns_;
  HashIndex index_;
  std::vector<Value> keys_;
  std::vector<Value> key_;
};

/// The rows that lose to old ones have died in the first pass.
void settle(Catalog& catalog, RelationId id, u32 place, u32 shapes, std::vector<TakenKeys> taken,
            const HostOrder& order) {
  constexpr u64 kBytesPerRow = 64;
  DerivedRelation& relation = catalog.derived(id);
  const u64 first = relation.cursor().delta_begin;
  const u32 arity = relation.rows().arity();
  const HostReservation reservation(catalog, (relation.size() - first) * (kBytesPerRow + 2 * sizeof(Value) * arity));
  const auto unpacked = Tensor<Value>::uninitialised(catalog.backend(), relation.size() - first, arity);
  catalog.backend().run(relational::UnpackRows{
      {relation.rows().words.slice(first, unpacked.rows()), relation.rows().columns}, 0, unpacked.view()});
  const std::vector<Value> values = unpacked.to_host();
  const auto row_at = [&](u64 row) { return std::span(values).subspan(row * arity, arity); };

  std::vector<bool> is_kept = relation.living_delta();
  std::vector<std::pair<u32, u64>> rivals;
  for (u64 row = 0; row < is_kept.size(); ++row)
    if (is_kept[row]) rivals.emplace_back(order.tier_of(place, first + row), row);
  std::ranges::sort(rivals, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : order.precedes(shapes, row_at(a.second), row_at(b.second));
  });
  for (const auto& rival : rivals) {
    const std::span<const Value> row = row_at(rival.second);
    is_kept[rival.second] = std::ranges::none_of(taken, [&](TakenKeys& keys) { return keys.has(row); });
    if (is_kept[rival.second])
      for (TakenKeys& keys : taken) keys.add(row);
  }
  relation.keep_of_delta(is_kept);
}

}  // namespace

void settle_contests(const planner::Plan& plan, Catalog& catalog, const Tensor<u64>& tier_ends) {
  const HostOrder order(plan, catalog, tier_ends);
  for (u32 place = 0; place < plan.tables.own_relations; ++place) {
    const RelationId id = plan.tables.relations[place];
    std::vector<TakenKeys> taken;
    u32 shapes = 0;
    for (const auto& [key, contest] : plan.tables.contests) {
      if (key.relation != id) continue;
      taken.emplace_back(key.columns);
      shapes = contest.shapes;
    }
    if (taken.size() > 1) settle(catalog, id, place, shapes, std::move(taken), order);
  }
}

}  // namespace warplog::runtime
