#include "runtime/evaluation/storage/memo.hpp"

namespace warplog::runtime {

relational::RelationView Memo::view() const {
  relational::RelationView view = InternTable::view();
  view.answers = answers_.data();
  return view;
}

void Memo::list_buffers(BufferList& buffers) const {
  InternTable::list_buffers(buffers);
  buffers.push_back(answers_.data());
}

void Memo::forget() {
  cursor_ = {};
  has_forgotten_ = true;
  fit_to_log();
  build_set(log_.capacity());
}

void Memo::fit_to_log() { answers_ = answers_.padded_copy(backend(), log_.capacity(), answered()); }

}  // namespace warplog::runtime
