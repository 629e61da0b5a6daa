#include "cluster/rounds.hpp"

#include <algorithm>

namespace warplog::cluster {

Rounds::State Rounds::own_state() const {
  const runtime::Catalog& catalog = context_.catalog;
  State state;
  for (const LocalStratum::Outbox& outbox : local_.outboxes) state.sends |= catalog.peek(outbox.id).rows_so_far() > 0;
  for (const RelationId id : whole_.relations) {
    for (const auto& [distribution, copy] : context_.directory.copies_of(id))
      state.has_changed |= catalog.peek(copy).rows_so_far() > catalog.peek(copy).size();
    if (const std::optional<RelationId> part = context_.directory.own_part_of(id))
      state.rows += catalog.peek(*part).size();
  }
  return state;
}

Rounds::State Rounds::reduce(const State& own) {
  State all;
  for (const u64 word :
       context_.ranks.agree(own.rows << 3 | u64{own.has_changed} << 2 | u64{own.sends} << 1 | u64{own.asks})) {
    all.asks |= (word & 1) != 0;
    all.sends |= (word & 2) != 0;
    all.has_changed |= (word & 4) != 0;
    all.rows += word >> 3;
  }
  return all;
}

void Rounds::answer_requests() {
  reduce({.asks = true});
  context_.values.answer(context_.executor, local_.shared_memos);
}

runtime::Peers::Round Rounds::exchange_rows() {
  State all;
  while ((all = reduce(own_state())).asks) context_.values.answer(context_.executor, local_.shared_memos);
  Round round;
  if (all.sends) {
    round.has_widened = empty_outboxes();
    all = reduce(own_state());
  }
  round.has_changed = all.has_changed;
  round.gives_up = all.has_changed && gives_up_(all.rows);
  return round;
}

bool Rounds::empty_outboxes() {
  runtime::Catalog& catalog = context_.catalog;
  const bool is_recursive = !local_.stratum.loop_rules.empty();
  std::vector<Exchange::Shipment> shipments;
  for (const LocalStratum::Outbox& outbox : local_.outboxes) {
    shipments.push_back({outbox.id, outbox.form, context_.directory.copies_of(outbox.relation), is_recursive});
    // Its memory is better spent on the rows that are about to come.
    if (!is_recursive) catalog.relation(outbox.id).drop_set();
  }
  const bool has_widened = context_.directory.exchange().deliver(shipments);
  for (const LocalStratum::Outbox& outbox : local_.outboxes) {
    runtime::DerivedRelation& sent = catalog.derived(outbox.id);
    if (const u64 rows = sent.rows_so_far(); rows > 0 || !is_recursive)
      sent.forget_rows(is_recursive ? rows + rows / 2 : 0);
  }
  return has_widened;
}

}  // namespace warplog::cluster
