#include "warplog/transaction.hpp"

#include <utility>

#include "runtime/evaluation/query_context.hpp"
#include "runtime/session.hpp"

namespace warplog::runtime {

/// Keeps the database for its thread, and what is needed to put it back.
class OpenTransaction {
 public:
  explicit OpenTransaction(std::shared_ptr<Session> session)
      : session_(std::move(session)),
        lock_(session_->lock()),
        start_(session_->call([&] { return session_->begin_transaction(); })) {}
  OpenTransaction(const OpenTransaction&) = delete;
  OpenTransaction& operator=(const OpenTransaction&) = delete;

  ~OpenTransaction() {
    try {
      roll_back();
    } catch (const std::exception&) {
      // Nobody can be told here. The database has no results, so the next call learns of the cause.
    }
  }

  Receipt commit(const RunOptions& options) {
    Receipt receipt = session_->call([&] { return session_->run(options); });
    if (receipt.status == Status::Converged) {
      session_->call([&] { session_->commit_transaction(); });
      start_.reset();
    }
    roll_back();
    return receipt;
  }

  void roll_back() {
    if (const std::optional<Session::TransactionStart> start = std::exchange(start_, std::nullopt))
      session_->call([&] { session_->roll_back(*start); });
  }

 private:
  std::shared_ptr<Session> session_;
  std::unique_lock<CallLock> lock_;
  std::optional<Session::TransactionStart> start_;
};

Session::TransactionStart Session::begin_transaction() {
  static_cast<void>(draft());
  if (calls_.is_nested() || evaluator().keeps_journal()) throw UsageError("a transaction cannot begin within another");
  Evaluator& evaluator = this->evaluator();
  evaluator.begin_journal();
  return {revision_, constants_, placement_.memory_limit(), evaluator.is_current() ? evaluator.changes() : nullptr};
}

void Session::note_run_in_transaction() {
  Evaluator& evaluator = evaluator_.value();
  if (!transaction_changes_) {
    transaction_changes_ = evaluator.changes();
    return;
  }
  evaluator.query([&](QueryContext& context) {
    transaction_changes_ = combine(transaction_changes_, evaluator.changes(), context.catalog().storage());
  });
}

void Session::commit_transaction() {
  evaluator_.value().end_journal();
  evaluator_.value().set_changes(std::exchange(transaction_changes_, nullptr));
}

void Session::roll_back(const TransactionStart& start) {
  Evaluator& evaluator = evaluator_.value();
  placement_.set_memory_limit(start.memory_limit);
  // The results that were out of date are gone, and the next run must not report a difference from the transaction's.
  if (std::exchange(transaction_changes_, nullptr) && !start.changes) evaluator.forget_results();
  evaluator.undo_journal();
  revert_to(start.revision, start.constants);
  if (!start.changes) return;
  // An update costs as little as the changes did. Only a run that failed has left nothing to update.
  const Evaluation evaluation = evaluator.run({.tuning = evaluator.tuning()});
  if (evaluation.status != Status::Converged)
    throw MemoryError("the results could not be derived again: " + evaluation.message);
  evaluator.set_changes(start.changes);
}

}  // namespace warplog::runtime

namespace warplog {

Transaction Database::transaction() { return Transaction(std::make_unique<runtime::OpenTransaction>(session_)); }

Transaction::Transaction(std::unique_ptr<runtime::OpenTransaction> open) : open_(std::move(open)) {}
Transaction::Transaction(Transaction&&) noexcept = default;
Transaction& Transaction::operator=(Transaction&&) noexcept = default;
Transaction::~Transaction() = default;

std::unique_ptr<runtime::OpenTransaction> Transaction::take() {
  if (!open_) throw UsageError("the transaction has ended");
  return std::move(open_);
}

Receipt Transaction::commit(const RunOptions& options) { return take()->commit(options); }
void Transaction::roll_back() { take()->roll_back(); }

}  // namespace warplog
