#include "planner/partition/pivots.hpp"

#include <algorithm>
#include <utility>

namespace warplog::planner {
namespace {

/// Gives more relations the column in which a rule has the term of a known one.
void propagate(const Stratum& stratum, KeyColumns& columns) {
  for (std::size_t known = 0; std::exchange(known, columns.size()) < columns.size();)
    for (const Rule& rule : stratum.loop_rules) {
      std::vector<const Atom*> own;
      for (const Atom& atom : rule.body.atoms)
        if (stratum.derives(atom.relation)) own.push_back(&atom);
      if (rule.head.relation != kError) own.push_back(&rule.head);
      const auto keyed = std::ranges::find_if(own, [&](const Atom* atom) { return columns.contains(atom->relation); });
      if (keyed == own.end()) continue;
      const Term key = (*keyed)->terms[columns[(*keyed)->relation]];
      for (const Atom* atom : own)
        if (const auto place = std::ranges::find(atom->terms, key); place != atom->terms.end())
          columns.try_emplace(atom->relation, place - atom->terms.begin());
    }
}

}  // namespace

std::optional<Term> key_of(const Rule& rule, const KeyColumns& columns, const Schema& schema) {
  if (rule.choice) {
    const auto column = columns.find(rule.head.relation);
    const auto has_it = [&](ColumnSet key) {
      return column == columns.end() || (key & column_bit(column->second)) != 0;
    };
    return std::ranges::all_of(rule.choice->keys, has_it) ? std::optional(Term::wildcard()) : std::nullopt;
  }
  std::vector<Read> reads = reads_of(rule, schema);
  if (!rule.subsumes) reads.push_back({rule.head});
  std::erase_if(reads, [&](const Read& read) { return !columns.contains(read.atom.relation); });
  if (reads.empty()) return Term::wildcard();
  const auto term_of = [&](const Read& read) { return read.atom.terms[columns.at(read.atom.relation)]; };
  const Term key = term_of(reads.front());
  const bool agree = key.is_wildcard() ? reads.size() == 1 && reads.front().is_joined
                                       : std::ranges::count(reads, key, term_of) == std::ssize(reads);
  return agree ? std::optional(key) : std::nullopt;
}

bool is_keyed_by(const Stratum& stratum, const KeyColumns& columns, const Schema& schema) {
  bool is_keyed = true;
  stratum.for_each_rule([&](const Rule& rule) { is_keyed = is_keyed && key_of(rule, columns, schema).has_value(); });
  return is_keyed;
}

std::vector<KeyColumns> find_pivots(const Stratum& stratum, const Schema& schema) {
  std::vector<KeyColumns> pivots;
  if (std::ranges::any_of(stratum.relations, [&](RelationId id) { return schema[id].columns.empty(); })) return pivots;
  for (u32 first = 0; first < schema[stratum.relations.front()].columns.size(); ++first) {
    KeyColumns columns;
    for (const RelationId id : stratum.relations)
      if (columns.try_emplace(id, columns.empty() ? first : 0).second) propagate(stratum, columns);
    if (is_keyed_by(stratum, columns, schema)) pivots.push_back(std::move(columns));
  }
  return pivots;
}

}  // namespace warplog::planner
