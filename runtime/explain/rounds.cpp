#include "runtime/explain/rounds.hpp"

#include <algorithm>

namespace warplog::runtime {
namespace {

/// Reading fewer rows would take no less time.
constexpr u64 kFirstWindow = u64{2} << 20;

}  // namespace

u64 round_at(const std::vector<RoundMark>& marks, u64 place) {
  return std::ranges::upper_bound(marks, place, {}, &RoundMark::end)->round;
}

RoundSearch::RoundSearch(const Explainer& explainer, RelationId relation, const std::set<std::vector<Value>>& rows,
                         u64 before_round)
    : explainer_(explainer),
      relation_(relation),
      count_(rows.size()),
      before_round_(before_round),
      window_(kFirstWindow) {
  for (const std::vector<Value>& row : rows) wanted_.insert(wanted_.end(), row.begin(), row.end());
}

bool RoundSearch::step(std::map<Fact, u64>& rounds) {
  if (end_ == 0) return false;
  explainer_.query([&](QueryContext& context) {
    Catalog& catalog = context.catalog();
    catalog.purged(relation_);
    const StoredRelation& log = catalog.derived(relation_).history();
    const std::vector<RoundMark>& marks = catalog.derived(relation_).rounds();
    const auto later = std::ranges::lower_bound(marks, before_round_, {}, &RoundMark::round);
    const u64 end = end_.value_or(later == marks.begin() ? 0 : std::prev(later)->end);
    const u64 begin = end - std::min(end, window_);
    end_ = begin;
    window_ *= 4;

    const RelationId wanted = context.distinct_rows(context.list_like(relation_, wanted_, count_));
    const Vector<relational::RowRef> places = log.find(catalog.relation(wanted), {begin, end});
    const u32 arity = log.rows().arity();
    const auto gathered = Tensor<Value>::uninitialised(context.catalog().backend(), places.rows(), arity);
    context.catalog().backend().run(relational::GatherRows{log.rows(), places.view(), gathered.view()});
    const std::vector<Value> values = gathered.to_host();
    const Value* row = values.data();
    for (const relational::RowRef& place : places.to_host()) {
      rounds[{relation_, {row, row + arity}}] = round_at(marks, place.row);
      row += arity;
    }
  });
  return true;
}

}  // namespace warplog::runtime
