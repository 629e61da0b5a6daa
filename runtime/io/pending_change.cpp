#include "runtime/io/pending_change.hpp"

#include <set>
#include <utility>

namespace warplog::runtime {
namespace {

struct Record {
  std::recursive_mutex mutex;
  std::set<const PendingChange*> changes;
};

Record* record = nullptr;  // Never destroyed, as a signal may come while the process exits.

}  // namespace

void PendingChange::start_recording() {
  if (record == nullptr) record = new Record;
}

void PendingChange::undo_all() {
  if (record == nullptr) return;
  record->mutex.lock();
  for (const PendingChange* const change : record->changes) change->undo_();
}

std::unique_lock<std::recursive_mutex> PendingChange::guard() {
  return record == nullptr ? std::unique_lock<std::recursive_mutex>() : std::unique_lock(record->mutex);
}

PendingChange::PendingChange(std::function<void()> undo) : undo_(std::move(undo)) {
  if (const auto lock = guard()) record->changes.insert(this);
}

PendingChange::~PendingChange() {
  if (const auto lock = guard()) record->changes.erase(this);
}

}  // namespace warplog::runtime
