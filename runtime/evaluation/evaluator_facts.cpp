// The members of Evaluator that change the given facts, and take changes back.

#include <algorithm>
#include <ranges>
#include <utility>

#include "runtime/evaluation/evaluator.hpp"

namespace warplog::runtime {

void Evaluator::turn_to_facts(u64 bytes) {
  // A list grows by half, and may be copied for that.
  constexpr u64 kShareOfFacts = 3;
  catalog_.use(catalog_.has_spilled() ? *catalog_.host() : *backend_);
  const relational::Pool& pool = catalog_.backend().pool();
  if (catalog_.host() != nullptr && &catalog_.backend() != catalog_.host() &&
      pool.buffer_bytes() + bytes > pool.capacity() / kShareOfFacts)
    catalog_.spill();
}

void Evaluator::give(RelationId relation, const Filler& fill) {
  turn_to_facts(0);
  FactList& list = catalog_.list(schema().given(relation));
  if (journal_) list.require_set();
  const u64 before = list.size();
  try {
    fill(list);
    catalog_.charge_host_memory();
    if (journal_ && list.size() > before) {
      // The set has not caught up yet, so it tells which rows are new.
      const relational::RowsView added{list.rows().words.slice(before, list.size() - before), list.rows().columns};
      const auto places =
          find_rows(*backend_, added, before, list.view().set, relational::Membership::Absent, added.words.rows());
      journal_->push_back({relation, list.gather(places), Change::Added});
    }
  } catch (...) {
    list.take_back(before);
    throw;
  }
  is_current_ = is_current_ && list.size() == before;
}

void Evaluator::give(RelationId relation, std::span<const Value> values, u64 count) {
  if (count == 0) return;
  turn_to_facts(values.size_bytes());
  give(relation, [&](FactList& list) { list.append(values, count); });
}

u64 Evaluator::withdraw(RelationId relation, const Filler& fill) {
  constexpr u64 kScannedPerRemoval = 4096;
  catalog_.use(*backend_);
  const RelationId given = schema().given(relation);
  const std::size_t arity = schema()[given].columns.size();
  auto list = std::make_unique<FactList>(catalog_.storage(), arity);
  fill(*list);
  if (list->size() == 0 || catalog_.rows(given) == 0) return 0;
  u64 count = 0;
  query([&](QueryContext& context) {
    const RelationId named = context.distinct_rows(context.scratch().adopt(given, "named", std::move(list)));
    Tensor<Value> rows = catalog_.rows_among(given, named);
    count = rows.rows();
    if (count == 0) return;
    if (has_results_) {
      std::unique_ptr<FactList>& withdrawn = edits_.withdrawn[relation];
      if (!withdrawn) withdrawn = std::make_unique<FactList>(catalog_.storage(), arity);
      // Rows that the last run never had would only keep their symbols alive, which is not worth a long scan.
      const StoredRelation& facts = catalog_.relation(given);
      const u64 settled = catalog_.settled_rows(given);
      if (settled < facts.size() && settled <= kScannedPerRemoval * count) {
        withdrawn->append(facts.gather(facts.find(catalog_.relation(named), {0, settled})).view());
      } else {
        withdrawn->append(rows.view());
      }
    }
    if (journal_) journal_->reserve(journal_->size() + 1);
    catalog_.remove_rows(given, rows.view());
    if (journal_) journal_->push_back({relation, std::move(rows), Change::Removed});
    is_current_ = false;
  });
  return count;
}

bool Evaluator::has_facts(RelationId relation) {
  const RelationId given = schema().given(relation);
  return catalog_.has_storage(given) && catalog_.purged(given).size() > 0;
}

Evaluator::Savepoint Evaluator::savepoint() {
  Savepoint point{.journal_size = journal_ ? journal_->size() : 0};
  for (RelationId id = 0; id < schema().first_given; ++id) point.ends.push_back(catalog_.end_of(schema().given(id)));
  return point;
}

void Evaluator::take_back(const Savepoint& point) {
  bool is_settled = true;
  for (RelationId id = 0; id < point.ends.size(); ++id) {
    const RelationId given = schema().given(id);
    const u64 rows = catalog_.place_of(given, point.ends[id]);
    if (catalog_.settled_rows(given) > rows) forget_results();
    if (catalog_.rows(given) > rows) catalog_.take_back(given, rows);
    is_settled = is_settled && catalog_.settled_rows(given) == rows;
  }
  if (journal_) journal_->resize(point.journal_size);
  is_current_ = has_results_ && !has_changed_rules_ && edits_.withdrawn.empty() && is_settled;
}

void Evaluator::undo_journal() {
  const std::vector<JournalEntry> entries = std::exchange(journal_, std::nullopt).value();
  for (const JournalEntry& entry : entries | std::views::reverse) {
    if (entry.rows.rows() == 0) continue;
    const Filler fill = [&](FactList& list) { list.append(entry.rows.view()); };
    entry.change == Change::Added ? static_cast<void>(withdraw(entry.relation, fill)) : give(entry.relation, fill);
  }
}

}  // namespace warplog::runtime
