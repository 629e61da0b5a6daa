#include "runtime/evaluation/execution/mail_server.hpp"

#include <algorithm>

namespace warplog::runtime {

using relational::Mailbox;

MailServer::MailServer(Catalog& catalog, HostAnswers answers, const Watchdog& watchdog, const Observer& observer,
                       const planner::Plan& plan)
    : catalog_(catalog),
      answers_(answers),
      watchdog_(watchdog),
      observer_(observer),
      relations_(plan.tables.relations) {
  if (!catalog.storage().tuning.mailbox) return;
  if (plan.orders_symbols()) symbol_keys_.push_back(&catalog.ranks().keys(SymbolOrder::ByText));
  if (plan.chooses_symbols()) symbol_keys_.push_back(&catalog.ranks().keys(SymbolOrder::ByOccurrence));
  const planner::Schema& schema = catalog.schema();
  bool uses_records = false;
  for (u32 place = 0; place < relations_.size(); ++place) {
    const RelationId id = relations_[place];
    if (!schema[id].responder || !answers_.serves(id)) continue;
    mailed_.push_back(place);
    uses_records = uses_records || answers_.uses_records(id);
  }
  // In the order of the program, as between launches, and after the records.
  std::ranges::sort(mailed_, {}, [&](u32 place) { return relations_[place]; });
  if (uses_records) {
    catalog.export_records();
    for (const auto& [arity, table] : schema.record_tables)
      if (const auto found = std::ranges::find(relations_, table); found != relations_.end())
        mailed_.insert(mailed_.begin(), static_cast<u32>(found - relations_.begin()));
  }
  if (mailed_.size() > Mailbox::kMostParts) mailed_.clear();
}

void MailServer::prepare(std::span<relational::RelationView> relations) const {
  using relational::Responder;
  for (std::size_t place = 0; place < relations.size(); ++place)
    if (const planner::Responder* responder = catalog_.schema()[relations_[place]].responder.get())
      relations[place].responder =
          std::holds_alternative<planner::Folding>(*responder) ? Responder::Fold : Responder::Receipt;
  for (const u32 place : mailed_) {
    relational::RelationView& relation = relations[place];
    if (relation.responder == Responder::None) relation.cursor.answered = relation.cursor.tail;
    if (relation.responder == Responder::Receipt) relation.responder = Responder::Mailbox;
  }
}

Mailbox* MailServer::open() {
  if (mailed_.empty()) return nullptr;
  mailbox_ = &catalog_.backend().mailbox();
  mailbox_->posted = 0;
  mailbox_->replied = 0;
  return mailbox_;
}

void MailServer::serve() noexcept {
  Mailbox::Reply reply = Mailbox::Reply::None;
  try {
    reply = answer();
  } catch (...) {
    failure_ = std::current_exception();
  }
  if (reply == Mailbox::Reply::None) last_answers_.clear();
  if (reply != Mailbox::Reply::Answered) patches_.clear();
  std::ranges::copy(patches_, mailbox_->patches);
  mailbox_->reply(reply, static_cast<u32>(patches_.size()));
}

Mailbox::Reply MailServer::answer() {
  const ActivityScope scope = observer_.spend_on(Activity::Answering);
  RecordTable& records = catalog_.records();
  std::span<const Value> values = mailbox_->values;
  std::span<relational::Answer> room = mailbox_->answers;
  std::size_t known_records = records.size();
  last_answers_.clear();
  for (std::size_t part = 0; part < mailed_.size(); ++part) {
    const auto [first, count] = mailbox_->parts[part];
    if (count == 0) continue;
    const RelationId id = relations_[mailed_[part]];
    const planner::Signature& signature = catalog_.schema()[id];
    const RequestBatch rows{values.first(count * signature.columns.size()), count};
    values = values.subspan(rows.values.size());
    if (!signature.responder) {
      std::ranges::copy(rows.values, records.extend(signature.columns.size(), count).begin());
      known_records += count;
      continue;
    }
    const std::span<relational::Answer> answers = std::exchange(room, room.subspan(count)).first(count);
    std::ranges::fill(answers, relational::Answer{});
    answers_.answer(id, rows, answers);
    last_answers_.push_back({id, first, answers});
  }
  // A call that was cut short must not be remembered as one with no answer.
  if (watchdog_.has_fired()) return Mailbox::Reply::None;
  patches_.clear();
  const auto is_patched = [&](SymbolKeys* keys) { return keys->patch(patches_); };
  return records.size() == known_records && std::ranges::all_of(symbol_keys_, is_patched)
             ? Mailbox::Reply::Answered
             : Mailbox::Reply::AnsweredInPart;
}

void MailServer::close() {
  if (failure_) std::rethrow_exception(failure_);
  for (const auto& [id, first, answers] : last_answers_) {
    Memo& memo = catalog_.memo(id);
    if (memo.answered() != first) continue;
    catalog_.backend().upload(memo.open_answers().data(), answers.data(), answers.size_bytes());
    memo.commit_answers(answers.size());
  }
}

}  // namespace warplog::runtime
