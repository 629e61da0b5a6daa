#include "planner/stratum/distinct_rows.hpp"

#include <algorithm>

#include "planner/bindings.hpp"

namespace warplog::planner {
namespace {

bool head_tells_binding(const Rule& rule, const Schema& schema) {
  // Rules that ask run more than once, and a sequence of floats may repeat a value.
  if (!rule.requests.empty() || !rule.body.sequences.empty()) return false;
  Bindings told(rule);
  told.bind(rule.head.terms);
  const auto tells_all = [&](const std::vector<Term>& terms) {
    return std::ranges::all_of(terms, [&](const Term& term) { return told.has(term); });
  };
  for (const Record& record : rule.records)
    if (tells_all(record.fields)) told.bind({record.record});
  return std::ranges::all_of(rule.body.atoms,
                             [&](const Atom& atom) { return !schema[atom.relation].is_list && tells_all(atom.terms); });
}

}  // namespace

bool derives_distinct_rows(const Stratum& stratum, const Schema& schema, Statistics& statistics) {
  if (!stratum.loop_rules.empty() || !stratum.deletion_rules.empty()) return false;
  const Rule* only = nullptr;
  for (const Rule& rule : stratum.seed_rules) {
    if (!stratum.can_fire(rule, statistics)) continue;
    if (only != nullptr) return false;
    only = &rule;
  }
  return only != nullptr && head_tells_binding(*only, schema);
}

}  // namespace warplog::planner
