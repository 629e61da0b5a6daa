#pragma once

#include <optional>

#include "runtime/evaluation/storage/intern_table.hpp"
#include "runtime/functions/lattice_table.hpp"

namespace warplog::runtime {

/// The requests that rules have made of a function or an aggregate, and the answers to the first of them.
class Memo final : public InternTable {
 public:
  Memo(const StorageContext& storage, std::size_t arity)
      : InternTable(storage, arity), answers_(Vector<relational::Answer>::zeros(backend(), log_.capacity())) {}

  [[nodiscard]] u64 answered() const { return cursor_.answered; }
  [[nodiscard]] relational::RowsView unanswered() const {
    return {rows().words.slice(answered(), size() - answered()), rows().columns};
  }
  /// Where the answers to those go. They start as zeros.
  [[nodiscard]] relational::VectorView<relational::Answer> open_answers() const {
    return answers_.view().slice(answered(), size() - answered());
  }
  /// So many of them have been written.
  void commit_answers(u64 count) { cursor_.answered += count; }

  /// Drops all requests and answers, but keeps the room.
  void forget();
  /// Its stratum has been derived afresh.
  void settle() { settled_size_ = size(); }
  /// False if it has forgotten requests, or updates may have left most of them without a use.
  [[nodiscard]] bool is_worth_keeping() const {
    return !has_forgotten_ && size() <= 2 * settled_size_ + (u64{1} << 16);
  }

  [[nodiscard]] relational::RelationView view() const override;
  void list_buffers(BufferList& buffers) const override;
  void restart_round() override { fit_to_log(); }

  std::optional<LatticeTable> lattice;  ///< If the requests are rows of a lattice: what they have come to.

 private:
  /// Keeps only the answers that are complete.
  void fit_to_log() override;

  Vector<relational::Answer> answers_;
  u64 settled_size_ = 0;
  bool has_forgotten_ = false;
};

}  // namespace warplog::runtime
