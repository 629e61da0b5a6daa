#include "cluster/directory.hpp"

#include <algorithm>
#include <tuple>

namespace warplog::cluster {

using Kind = Distribution::Kind;

Copies Directory::copies_of(RelationId id) const {
  const auto known = copies_.find(id);
  return known == copies_.end() ? Copies{{{}, id}} : known->second;
}

std::pair<Distribution, RelationId> Directory::source_of(RelationId id) const {
  const Copies copies = copies_of(id);
  // A copy on every rank needs no sending, and a split one shares that work out.
  return *std::ranges::min_element(copies, {}, [](const auto& copy) {
    return std::tuple(copy.first.copies_heavy_keys, copy.first.kind != Kind::OnAll, copy.first.numbers_locally);
  });
}

std::optional<RelationId> Directory::own_part_of(RelationId id) const {
  const auto [distribution, part] = source_of(id);
  const bool is_whole = distribution.kind == Kind::OnFirst || distribution.kind == Kind::OnAll;
  return is_whole && !ranks_.is_first() ? std::nullopt : std::optional(part);
}

RelationId Directory::declare(RelationId id, const Distribution& distribution) {
  return copies_[id][distribution] = distribution.is_split() ? scratch_.add(catalog_.schema()[id]) : id;
}

RelationId Directory::require(RelationId id, const Distribution& distribution) {
  Copies& copies = copies_[id] = copies_of(id);
  if (copies.contains(distribution)) return copies.at(distribution);
  if (distribution.kind == Kind::OnFirst && copies.contains(Distribution::on_all())) return id;
  auto [from, source] = source_of(id);
  if (!distribution.is_split() && copies.contains({})) std::tie(from, source) = std::pair(Distribution{}, id);
  if (!distribution.is_split()) std::erase_if(copies, [&](const auto& copy) { return copy.second == id; });
  const RelationId target = declare(id, distribution);
  // Rows that have been spilled do not come back for this.
  executor_.use(catalog_.backend_of(source));
  exchange_.copy({source, from, {{distribution, target}}});
  if (from.kind == Kind::Scattered && !ranks_.is_first()) catalog_.drop(id);
  return target;
}

void Directory::trim(RelationId id) {
  const auto known = copies_.find(id);
  const auto is_plain = [](const auto& copy) {
    return copy.first.is_split() && copy.first.is_disjoint() && !copy.first.numbers_locally;
  };
  if (known == copies_.end() || std::ranges::none_of(known->second, is_plain)) return;
  std::erase_if(known->second, [&](const auto& copy) {
    if (!is_plain(copy)) catalog_.drop(copy.second);
    return !is_plain(copy);
  });
}

void Directory::keep_only(RelationId id, const Distribution& distribution) {
  std::unique_ptr<runtime::StoredRelation> rows = catalog_.release(require(id, distribution));
  drop(id);
  if (distribution.is_split() || ranks_.is_first()) catalog_.adopt(id, std::move(rows));
}

void Directory::drop(RelationId id) {
  for (const auto& [distribution, copy] : copies_of(id)) catalog_.drop(copy);
  copies_.erase(id);
}

}  // namespace warplog::cluster
